import type { Provenance, ReportData } from "@metafactor/report";
import { getByName, DROP_REASON_LABELS } from "@metafactor/study";
import { defineTask, type TaskContext } from "@metafactor/task";
import { createRange, getRow, selectRows } from "@metafactor/matrix";
import type { AnalysisResults } from "../../types";
import { loadAnalysisResults } from "../load-results";
import { createMetaReport } from "./meta-report";
import { loadPooledProbes, loadProbeLookup } from "../probe-lookup";

interface ReportInput {
  name: string;
  findings: AnalysisResults;
  provenance: Provenance;
}

export const reportFileTask = defineTask({
  kind: "pipeline.report",
  service: "survival",
  async run(input: ReportInput, { load, save }) {
    const { renderReport } = await import("@metafactor/report");
    const html = renderReport(await createReportData(input, load));
    return save<Uint8Array>(new TextEncoder().encode(html));
  },
});

async function createReportData(
  input: ReportInput,
  load: TaskContext["load"],
): Promise<ReportData> {
  const loaded = await loadAnalysisResults(input.findings, load);
  const { studies, experiments, signatureScores, factors, survival, validations, backProjections } =
    loaded;
  const getStudy = (study: string) => getByName(studies, study);
  const getSymbols = async (study: Parameters<typeof loadProbeLookup>[0], keys: string[]) => {
    const probesByKey = await loadProbeLookup(study, load);
    return keys.map((key) => probesByKey.get(key)?.symbol ?? null);
  };
  const trainedOn = input.provenance.settings.factors?.studies;
  const hasCovariates =
    survival && survival.clinical.fit.covariates.length > survival.expression.fit.covariates.length;

  return {
    name: input.name,
    provenance: input.provenance,
    studies: await Promise.all(
      studies.map(async ({ name, summary, quality }) => ({
        name,
        ...summary,
        ...loaded.endpoints.find((study) => study.name === name),
        dropped: summary.dropped.map(({ reason, count }) => ({
          reason: DROP_REASON_LABELS[reason],
          count,
        })),
        quality: await load(quality),
      })),
    ),
    experiments: await Promise.all(
      experiments.map(async ({ study, terms, fit, convergence }) => {
        const { scores } = signatureScores.find((scored) => scored.study === study)!;
        const projected = backProjections.find((scored) => scored.study === study)?.scores;
        const termRows = terms.map((term) => scores.rowIds.indexOf(term));
        return {
          study,
          terms,
          fit,
          convergence,
          symbols: await getSymbols(getStudy(study), fit.effect.rowIds),
          scores: selectRows(scores, termRows),
          groups: await load(getStudy(study).design!.groups),
          factorScores:
            projected && selectRows(projected, createRange(factors!.fit.factors.length)),
        };
      }),
    ),
    tumourScores: signatureScores
      .filter(({ study }) => (trainedOn ? trainedOn.includes(study) : !getStudy(study).design))
      .map(({ study, scores }) => ({
        study,
        scores: selectRows(
          scores,
          createRange(scores.rowIds.length).filter((row) =>
            getRow(scores, row).every(Number.isFinite),
          ),
        ),
      })),
    factors: factors && {
      study: factors.study,
      pooled: factors.cohort.members && {
        studies: factors.cohort.members.map(({ name }) => name),
        scale: factors.poe.length > 0 ? "poe" : "standardized",
      },
      poe: factors.poe,
      fit: factors.fit,
      convergence: factors.convergence,
      symbols: await getSymbols(factors.cohort, factors.fit.loadings.rowIds),
      signatures: (await load(factors.projection)).anchors,
      threshold: factors.threshold,
    },
    survival: survival && {
      study: factors!.study,
      expression: survival.expression,
      clinical: hasCovariates ? survival.clinical : undefined,
    },
    meta:
      loaded.meta &&
      (await createMetaReport(loaded, (await loadPooledProbes(input.findings, load)).probes, load)),
    enrichment: loaded.enrichment,
    geneLists: loaded.geneLists,
    duplicates: loaded.duplicates,
    appraisals: loaded.appraisals,
    metrics: loaded.metrics,
    validations: validations.map(({ study, evaluation, coverage, byScore, folds }) => ({
      study,
      folds: folds && new Set(folds).size,
      risk: evaluation.patients > 0 ? evaluation : null,
      scores: coverage.map((score, row) => ({
        ...score,
        evaluation: byScore[row].patients > 0 ? byScore[row] : null,
      })),
    })),
  };
}
