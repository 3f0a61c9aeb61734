import { MAX_ABS_STANDARD_SCORE } from "@metafactor/classifier";
import {
  createEvenlySpacedIndices,
  type Matrix,
  createMatrixFromRows,
  computeMean,
  createIndexMap,
  createRange,
  getRow,
  computeStandardDeviation,
  hasVariation,
} from "@metafactor/matrix";
import type { NormalizationParameters } from "@metafactor/normalize";
import {
  estimateComponents,
  type LinearScores,
  requireMinSampleCount,
  computeReferenceScaling,
} from "@metafactor/projection";
import type { GeneIdentifiers } from "@metafactor/study";
import { isMetaModel } from "./type-guards";
import type { ReferenceScorableModel, OffsetModel, ModelReference } from "./types";

/**
 * If a reference has fewer of the model's genes than this, control genes are added to estimate
 * offsets.
 */
export const OFFSET_GENE_COUNT = 500;

export function getLinearScores(model: ReferenceScorableModel): LinearScores {
  return isMetaModel(model)
    ? { weights: model.scores.weights, standardized: true, farthest: MAX_ABS_STANDARD_SCORE }
    : { weights: model.projection.signatures.weights, standardized: false, farthest: Infinity };
}

export interface ReferenceCohort {
  name: string;
  /** Join keys × tumours, after `normalization` and imputation. */
  expression: Matrix;
  genes: Omit<GeneIdentifiers, "symbols">;
  normalization: NormalizationParameters;
}

/** Returns `model` with `cohort` added as a reference, replacing any reference of the same name. */
export function attachReference<M extends ReferenceScorableModel>(
  model: M,
  cohort: ReferenceCohort,
): M {
  const { name, expression, genes, normalization } = cohort;
  requireMinSampleCount(expression);
  const linear = getLinearScores(model);
  const indexByKey = createIndexMap(expression.rowIds);
  const rows = linear.weights.columnIds.map((key) => indexByKey.get(key) ?? -1);
  const values = rows.map((row) => (row < 0 ? undefined : getRow(expression, row)));
  const reference: ModelReference = {
    name,
    normalization,
    samples: expression.columnIds.length,
    features: rows.map((row) => genes.features[row] ?? null),
    occurrences: rows.map((row) => genes.occurrences?.[row] ?? 0),
    ...computeReferenceScaling(linear, values, expression.columnIds),
    offsetModel: fitOffsetModel(linear.weights.columnIds, values, cohort),
  };
  const others = (model.references ?? []).filter((other) => other.name !== name);
  return { ...model, references: [...others, reference] };
}

/** `modelRows` has the cohort's values for each of `modelGenes` that it measured. */
function fitOffsetModel(
  modelGenes: string[],
  modelRows: (Float64Array | undefined)[],
  { expression, genes }: ReferenceCohort,
): OffsetModel {
  const { rowIds, columnIds } = expression;
  const excluded = new Set(modelGenes);
  const candidates = createRange(rowIds.length).filter(
    (row) => !excluded.has(rowIds[row]) && hasVariation(getRow(expression, row)),
  );
  const deficit = Math.max(0, OFFSET_GENE_COUNT - modelRows.filter(Boolean).length);
  const controlRows = createEvenlySpacedIndices(deficit, candidates.length).map(
    (index) => candidates[index],
  );
  const controls = controlRows.map((row) => ({
    key: rowIds[row],
    feature: genes.features[row],
    occurrence: genes.occurrences?.[row] ?? 0,
    mean: computeMean(getRow(expression, row)),
    spread: computeStandardDeviation(getRow(expression, row)),
  }));
  const allGenes = createMatrixFromRows(
    [...modelGenes, ...controls.map(({ key }) => key)],
    columnIds,
    [
      ...modelRows.map((row) => row ?? new Float64Array(columnIds.length)),
      ...controlRows.map((row) => getRow(expression, row)),
    ],
  );
  return { controls, components: estimateComponents(allGenes) };
}
