// Ingestion is a chain of memoised tasks. Each input holds only the settings that its task uses,
// so that a new design, covariate or stratum neither parses nor imputes the matrix again.
import type { JoinBy, StudyDefinition } from "@metafactor/analysis";
import { createInputError, type Problem } from "@metafactor/errors";
import type { TaskRunner } from "@metafactor/task";
import { annotateStudyTask } from "./annotate-study";
import { computeControlsTask } from "./controls";
import type { SampleSettings } from "../samples/describe-samples";
import { normalizeStudyTask } from "./normalize-study";
import { getCellIndices, locateCellTask, type ParseInput, parseStudyTask } from "./parse-study";
import { ProblemCollector } from "../diagnostics/problems";
import { resolveSamplesTask } from "./resolve-samples";
import { selectGenesTask } from "./select-genes";
import { getStudyFiles } from "./study-files";
import type { PreparedStudy } from "../types";

/** The settings of a study that come from other sections of the analysis. */
export type AnalysisSettings = Omit<SampleSettings, keyof StudyDefinition> & { joinBy: JoinBy };

/** Throws one error that lists the problems of all the study's files and settings. */
export async function ingestStudy(
  run: TaskRunner,
  study: StudyDefinition,
  { joinBy, ...analysisSettings }: AnalysisSettings,
): Promise<Omit<PreparedStudy, "name">> {
  const { normalized, genes, samples, warnings, normalization, sampleDescription } =
    await readStudy(run, study, analysisSettings);
  const selected = await run(selectGenesTask, {
    expression: normalized.expression,
    lowCountRows: normalized.lowCountRows,
    genes,
    steps: study.normalize,
    filter: study.filter,
    joinBy,
    controlPrefix: study.controls.prefix,
  });
  const { controls, controlCount, diagnostics } = await run(computeControlsTask, {
    probes: selected.controlProbes,
    componentCount: study.controls.components,
    design: samples.data.design?.matrix,
  });
  return {
    ...selected.data,
    ...samples.data,
    controls,
    summary: {
      ...selected.counts,
      controls: controlCount,
      normalization,
      outcome: samples.outcome,
      warnings: [...warnings, ...selected.diagnostics.warnings, ...diagnostics.warnings],
      description: [
        ...selected.diagnostics.description,
        ...diagnostics.description,
        ...normalization,
        ...sampleDescription,
      ],
    },
  };
}

/** Runs every task whose input is valid before it throws, so that the error lists all problems. */
async function readStudy(
  run: TaskRunner,
  study: StudyDefinition,
  analysisSettings: Omit<AnalysisSettings, "joinBy">,
) {
  const { transposed, format, platform, normalize: steps, filter } = study;
  const { select, rename, categorical, outcome, normal } = study;
  const { features: featureFiles, ...files } = getStudyFiles(study);
  // Only these two steps affect parsing.
  const normalize = steps.filter((step) => step === "rma" || step === "loess");
  const source = { ...files, transposed, format, platform, normalize };
  const parsed = await run(parseStudyTask, source);

  const { expression, tables } = parsed;
  const settings = { select, rename, categorical, outcome, normal, ...analysisSettings };
  const resolved = expression && (await run(resolveSamplesTask, { expression, tables, settings }));
  const { excludedRows, samples } = resolved ?? {};

  const valueProblems = new ProblemCollector();
  const [normalized, annotated] = await Promise.all([
    expression &&
      excludedRows &&
      run(normalizeStudyTask, {
        expression,
        excludedRows,
        excludedColumns: samples?.excludedColumns ?? [],
        steps,
        countFilter: steps.includes("log-cpm")
          ? { minCount: filter.minCount, minSampleCount: samples?.minSampleCount }
          : undefined,
      }).catch(valueProblems.addError),
    run(annotateStudyTask, {
      files: { features: featureFiles },
      features: excludedRows && parsed.features,
      excludedRows,
    }),
  ]);

  const problems = [
    ...parsed.expressionProblems,
    ...annotated.readProblems,
    ...parsed.tableProblems,
    ...(resolved?.problems ?? []),
    ...(await Promise.all(valueProblems.items.map((problem) => locateCell(run, source, problem)))),
    ...annotated.matchProblems,
  ];
  if (!resolved || !samples || !normalized || !annotated.genes) throw createInputError(...problems);
  const stepDiagnostics = [parsed.expressionDiagnostics, normalized.diagnostics];
  return {
    normalized,
    genes: annotated.genes,
    samples,
    warnings: [
      parsed.tableDiagnostics,
      resolved.diagnostics,
      annotated,
      ...stepDiagnostics,
    ].flatMap(({ warnings }) => warnings),
    normalization: stepDiagnostics.flatMap(({ description }) => description),
    sampleDescription: resolved.diagnostics.description,
  };
}

/** Replaces matrix indices in the location of `problem` with the file, line and column. */
async function locateCell(run: TaskRunner, source: ParseInput, problem: Problem): Promise<Problem> {
  const cell = getCellIndices(problem);
  return cell ? { ...problem, ...(await run(locateCellTask, { source, cell })) } : problem;
}
