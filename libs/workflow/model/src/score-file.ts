import { formatNameList } from "@metafactor/analysis";
import { createInputError, getInputProblems, MetafactorError } from "@metafactor/errors";
import type { NamedBytes } from "@metafactor/formats";
import { computeMean } from "@metafactor/matrix";
import { MIN_SAMPLE_COUNT, type Projection } from "@metafactor/projection";
import {
  type NewSampleOptions,
  createSingleSamplePreparer,
  type LocatedValues,
  DiagnosticCollector,
  readExpression,
  readSingleSamples,
  prepareNewSamples,
  type DiagnosticMessages,
} from "@metafactor/study";
import { applyModel, getGeneMatchingOptions, requireScores } from "./apply-model";
import {
  applyCovariateModel,
  getCovariateModel,
  isClinicalModel,
  readModelCovariates,
} from "./covariates";
import { requireReferenceSupport } from "./type-guards";
import type { RiskScores } from "@metafactor/learners";
import { createReferenceScorer } from "./reference-scorer";
import { getLinearScores, OFFSET_GENE_COUNT, attachReference } from "./references";
import type { ReferenceScorableModel, ModelReference, SavedModel } from "./types";

type ReadingOptions = Omit<NewSampleOptions, "joinBy" | "genes" | "platforms" | "extraGeneCount">;

/**
 * Scores the samples of `file` against the reference `name` or, if that is undefined, as a cohort.
 * The table `samples` has their covariates.
 */
export async function scoreFile(
  model: SavedModel,
  file: NamedBytes,
  {
    reference: name,
    samples: table,
    ...options
  }: ReadingOptions & { reference?: string; samples?: NamedBytes },
): Promise<Projection & RiskScores & DiagnosticMessages> {
  const diagnostics = new DiagnosticCollector();
  const readCovariates = (ids: string[]) =>
    readModelCovariates(model, table, { ids, expressionName: file.name }, diagnostics);
  if (isClinicalModel(model)) {
    const samples = (await readExpression(file, options, new DiagnosticCollector())).matrix
      .columnIds;
    const cohort = { samples, covariates: await readCovariates(samples) };
    const isSingleSample = name !== undefined;
    return {
      ...applyCovariateModel(model, cohort, { coverage: 1, isSingleSample }),
      ...diagnostics,
    };
  }
  if (name === undefined) {
    const { expression, description, warnings } = await prepareNewSamples(file, {
      ...options,
      ...getGeneMatchingOptions(model),
    });
    const covariates = await readCovariates(expression.columnIds);
    try {
      const scored = await applyModel(model, expression, covariates);
      requireScores(model, expression, scored);
      return {
        ...scored,
        description,
        warnings: [...warnings, ...diagnostics.warnings, ...scored.warnings],
      };
    } catch (error) {
      throw attributeErrorToFile(error, file.name);
    }
  }
  const referenced = requireReferenceSupport(model);
  const reference = findReference(referenced, name);
  const samples = await readSingleSamples(file, options, reference, diagnostics);
  const covariates = await readCovariates(samples.matrix.columnIds);
  const scored = createSingleSampleScorer(referenced, reference, {
    file: samples.file,
    features: samples.matrix.rowIds,
  })(samples, diagnostics);
  if (!getCovariateModel(model)) return scored;
  const cohort = { samples: scored.scores.columnIds, covariates, score: scored.risk };
  const coverage = computeMean(scored.coverage.map((score) => score.coverage));
  return { ...scored, ...applyCovariateModel(model, cohort, { coverage, isSingleSample: true }) };
}

/**
 * Prepares a reusable scorer for samples with `rows.features`, so that feature matching is done
 * once.
 */
export function createSingleSampleScorer(
  model: ReferenceScorableModel,
  reference: ModelReference,
  rows: { file?: string; features: string[] },
) {
  const prepare = createSingleSamplePreparer(
    rows,
    getLinearScores(model).weights.columnIds,
    reference,
    reference.offsetModel?.controls,
  );
  const score = createReferenceScorer(model, reference);
  return (
    samples: LocatedValues,
    diagnostics = new DiagnosticCollector(),
  ): Projection & RiskScores & DiagnosticMessages => {
    const values = prepare(samples, diagnostics);
    try {
      const scored = score(values);
      diagnostics.addInfo(
        `Scaled by the reference "${reference.name}", of ${reference.samples} tumours`,
      );
      const { description, warnings } = diagnostics;
      return { ...scored, description, warnings: [...warnings, ...scored.warnings] };
    } catch (error) {
      // A warning, such as one of failed normalisation, may explain why genes are missing.
      throw attributeErrorToFile(error, rows.file, diagnostics.warnings);
    }
  };
}

export function findReference(model: ReferenceScorableModel, name: string): ModelReference {
  const reference = model.references?.find((stored) => stored.name === name);
  if (!reference) throw createUnknownReferenceError(model, name);
  return reference;
}

/** Returns `model` with the cohort in `file` added as the reference `name`. */
export async function addReference<M extends ReferenceScorableModel>(
  model: M,
  name: string,
  file: NamedBytes,
  options: ReadingOptions,
): Promise<{ model: M; warnings: string[] }> {
  const cohort = await prepareNewSamples(file, {
    ...options,
    ...getGeneMatchingOptions(model),
    extraGeneCount: OFFSET_GENE_COUNT,
  });
  const { length } = cohort.expression.columnIds;
  if (length < MIN_SAMPLE_COUNT) {
    throw createInputError({
      file: file.name,
      message: `A reference takes at least ${MIN_SAMPLE_COUNT} samples, and there are ${length}.`,
      remedy: "Use a larger cohort of tumours that were measured in the same way.",
    });
  }
  const warnings = cohort.warnings.map((text) => `${name}: ${text}`);
  return { model: attachReference(model, { ...cohort, name }), warnings };
}

export function createUnknownReferenceError(
  { references = [] }: ReferenceScorableModel,
  name: string,
): MetafactorError {
  const stored =
    references.length > 0
      ? `one of ${formatNameList(
          references.map(({ name }) => name),
          20,
        )}, or `
      : "";
  return createInputError({
    message: `The model has no reference ${formatNameList([name])}.`,
    remedy: `Give ${stored}the expression file of a cohort that was measured as these samples were.`,
  });
}

function attributeErrorToFile(error: unknown, file?: string, causes: string[] = []) {
  const problems = [...getInputProblems(error), ...causes.map((message) => ({ message }))];
  return createInputError(...problems.map((problem) => ({ ...problem, file })));
}
