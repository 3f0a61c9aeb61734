import {
  addScaledVector,
  createMatrix,
  type Matrix,
  createIndexMap,
  getRow,
  getRows,
  selectRowsById,
  standardizeVector,
  computeVariance,
  hasVariation,
} from "@metafactor/matrix";
import {
  approximateComponents,
  computeAttenuatedRSquared,
  createMomentCalculator,
  estimateCoverage,
  type ScoreCoverage,
  type Projection,
  type ScoreMoments,
  computeSignatureCoverage,
} from "@metafactor/projection";
import { computeMeanRow, trimModel } from "./risk-model";
import { computeStandardScores } from "./scales";
import type { RiskModel } from "./types";

/**
 * Scores a cohort (genes × samples, without missing values, on its original scale) using the
 * available genes. Each score is standardized within the cohort, and `risk` is their mean
 * regardless of coverage.
 */
export function scoreCohort(
  fit: RiskModel,
  expression: Matrix,
): Projection & { risk: Float64Array } {
  const model = trimModel(fit);
  const { rowIds: scoreNames, columnIds: genes } = model.weights;
  const values = computeStandardScores(selectRowsById(expression, genes));
  const indexByGene = createIndexMap(genes);
  const present = genes.map(() => false);
  const scores = createMatrix(scoreNames, expression.columnIds);
  getRows(values).forEach((row, index) => {
    const gene = indexByGene.get(values.rowIds[index])!;
    present[gene] = hasVariation(row);
    scoreNames.forEach((_, scoreIndex) =>
      addScaledVector(getRow(scores, scoreIndex), row, getRow(model.weights, scoreIndex)[gene]),
    );
  });
  const observedVariances = getRows(scores).map((score) => computeVariance(score));
  const coverage = createCoverageEstimator(model)(present, { observedVariances });
  getRows(scores).forEach(standardizeVector);
  return { scores, coverage, risk: computeMeanRow(scores) };
}

/** Each score's weights, with 0 for the genes that are not `present`. */
export function maskWeights({ weights }: RiskModel, present: boolean[]): Float64Array[] {
  return getRows(weights).map((row) => row.map((weight, gene) => (present[gene] ? weight : 0)));
}

/** Estimates from the scored samples' platform. They can only lower the coverage. */
interface PlatformEvidence {
  referenceMoments?: ScoreMoments[];
  /** The variance of each score in the scored cohort, before standardization. */
  observedVariances?: number[];
}

/**
 * Returns a function from the genes `present` to the coverage of each score of the trimmed `model`.
 */
export function createCoverageEstimator(
  model: RiskModel,
): (present: boolean[], evidence: PlatformEvidence) => ScoreCoverage[] {
  const { rowIds: names, columnIds: genes } = model.weights;
  const fullWeights = getRows(model.weights);
  const components =
    model.components ??
    approximateComponents(
      genes,
      fullWeights.map((weights, row) => ({ weights, covariances: getRow(model.covariances, row) })),
    );
  const computeMoments = createMomentCalculator(components, fullWeights);
  const standardized = { genes: { spreads: genes.map(() => 1) }, signatures: model };
  return (present, { referenceMoments = [], observedVariances }) => {
    const moments = computeMoments(maskWeights(model, present));
    const attenuated = observedVariances && computeAttenuatedRSquared(moments, observedVariances);
    return estimateCoverage(
      computeSignatureCoverage(standardized, present).map((rSquared, row) => ({
        name: names[row],
        kind: "signature",
        expectedRSquared: Math.min(rSquared, attenuated?.[row] ?? 1),
      })),
      [moments, ...referenceMoments],
      present,
    );
  };
}
