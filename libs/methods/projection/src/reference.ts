// A cohort's stored scaling, with which a single sample can be scored without the cohort.
import {
  createMatrix,
  computeDotProduct,
  type Matrix,
  computeMean,
  getRow,
  getRows,
  computeStandardDeviation,
  standardizeVector,
  hasVariation,
} from "@metafactor/matrix";
import { computeSignatureScores } from "@metafactor/regression";
import { decomposePartialScores } from "./signature-coverage";

/** Each array has one value per model gene. `spreads` is 0 for a gene that the cohort lacks. */
export interface ReferenceScaling {
  /** Values are first clipped to the range from `lows` to `highs`. */
  lows: Float64Array;
  highs: Float64Array;
  means: Float64Array;
  spreads: Float64Array;
  /** Linear scores × genes: each gene's covariance with the standardised score. */
  covariances: Matrix;
}

/**
 * Linear scores. The weights apply to standard scores if `standardized`, otherwise to original
 * values.
 */
export interface LinearScores {
  /** Scores × genes. */
  weights: Matrix;
  standardized: boolean;
  /** Values are clipped at this many standard deviations. */
  farthest: number;
}

/** `rows` holds, for each gene of the weights, its complete values in the cohort, or undefined. */
export function computeReferenceScaling(
  linear: LinearScores,
  rows: (Float64Array | undefined)[],
  samples: string[],
): ReferenceScaling {
  const { weights, farthest: maxStandardScore } = linear;
  const genes = weights.columnIds;
  const createZeros = () => new Float64Array(genes.length);
  const scaling = {
    lows: createZeros(),
    highs: createZeros(),
    means: createZeros(),
    spreads: createZeros(),
    covariances: createMatrix(weights.rowIds, genes),
  };
  const centered = createMatrix(genes, samples);
  rows.forEach((row, gene) => {
    if (!row || !hasVariation(row)) return;
    const [center, maxDeviation] = [
      computeMean(row),
      maxStandardScore * computeStandardDeviation(row),
    ];
    const clipped = row.map((value) =>
      Math.max(center - maxDeviation, Math.min(center + maxDeviation, value)),
    );
    scaling.lows[gene] = center - maxDeviation;
    scaling.highs[gene] = center + maxDeviation;
    scaling.means[gene] = computeMean(clipped);
    scaling.spreads[gene] = computeStandardDeviation(clipped);
    getRow(centered, gene).set(clipped.map((value) => value - scaling.means[gene]));
  });
  getRows(computeSignatureScores(toOriginalScaleWeights(linear, scaling), centered)).forEach(
    (score, term) => {
      standardizeVector(score);
      getRow(scaling.covariances, term).set(
        getRows(centered).map((row) => computeDotProduct(row, score) / (row.length - 1)),
      );
    },
  );
  return scaling;
}

/**
 * Returns a scorer for samples (model genes × samples) that all have the genes `present`. It
 * computes those genes' standard scores and the linear scores, standardized as in the reference.
 */
export function createScaledScorer(
  linear: LinearScores,
  scaling: ReferenceScaling,
  present: boolean[],
) {
  const { spreads: sds, covariances } = scaling;
  const weights = toOriginalScaleWeights(linear, scaling);
  const parts = decomposePartialScores(
    { genes: scaling, signatures: { weights, covariances } },
    present,
  );
  const column = new Float64Array(present.length);

  return ({ values, columnIds }: Matrix) => {
    const samples = columnIds.length;
    const scores = createMatrix(weights.rowIds, columnIds);
    for (let sample = 0; sample < samples; sample++) {
      for (let gene = 0; gene < column.length; gene++) {
        if (present[gene])
          column[gene] = clipAndCenter(scaling, gene, values[gene * samples + sample]);
      }
      parts.forEach(({ shared, noise }, term) => {
        const sd = Math.sqrt(shared * shared + noise);
        const score = sd > 0 ? computeDotProduct(getRow(weights, term), column) / sd : 0;
        scores.values[term * samples + sample] = score;
      });
    }
    const standardScoresOf = (gene: number) =>
      values
        .subarray(gene * samples, (gene + 1) * samples)
        .map((value) => clipAndCenter(scaling, gene, value) / sds[gene]);
    return { scores, standardScoresOf };
  };
}

function clipAndCenter(
  { lows, highs, means }: ReferenceScaling,
  gene: number,
  value: number,
): number {
  const clipped = value < lows[gene] ? lows[gene] : value > highs[gene] ? highs[gene] : value;
  return clipped - means[gene];
}

/** The weights for values on the reference's original scale. */
function toOriginalScaleWeights(
  { weights, standardized }: LinearScores,
  { spreads: sds }: ReferenceScaling,
): Matrix {
  const values = weights.values.map((weight, index) => {
    const sd = sds[index % sds.length];
    return sd === 0 ? 0 : standardized ? weight / sd : weight;
  });
  return { ...weights, values };
}
