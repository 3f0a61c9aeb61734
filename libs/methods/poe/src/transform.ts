import { createInputError } from "@metafactor/errors";
import {
  createMultiIndexMap,
  type Matrix,
  computeMedian,
  createRange,
  selectRows,
} from "@metafactor/matrix";
import { EFFECT_STANDARD_DEVIATION } from "./population";
import type { PoeParameters } from "./types";

const MAX_ITERATIONS = 100;
const TOLERANCE = 1e-7;

/**
 * The POE of new samples under stored `parameters`, for the rows of `expression` that have
 * parameters, in the same order. Samples are transformed independently. Missing values stay
 * missing.
 */
export function transformPoe(parameters: PoeParameters, expression: Matrix): Matrix {
  const {
    centre: center,
    scale,
    mean,
    spread: sd,
    overShare,
    underShare,
    overLimit,
    underLimit,
  } = parameters;
  const geneIndices = matchRows(parameters.genes, expression.rowIds);
  const poe = selectRows(
    expression,
    createRange(geneIndices.length).filter((row) => geneIndices[row] >= 0),
  );
  const genes = geneIndices.filter((g) => g >= 0);
  const mapGenes = (value: (g: number) => number) => Float64Array.from(genes, value);
  const computeRelativeDensity = (fraction: Float64Array, limit: Float64Array) =>
    mapGenes(
      (g) =>
        (fraction[g] * sd[g] * Math.sqrt(2 * Math.PI)) /
        (limit[g] * (1 - overShare[g] - underShare[g])),
    );
  const curves = {
    precision: mapGenes((g) => 1 / (sd[g] * sd[g])),
    over: computeRelativeDensity(overShare, overLimit),
    under: computeRelativeDensity(underShare, underLimit),
  };

  const { values } = poe;
  const samples = poe.columnIds.length;
  const residuals = new Float64Array(genes.length);
  for (let i = 0; i < samples; i++) {
    genes.forEach((g, row) => {
      residuals[row] = (values[row * samples + i] - center[g]) / scale[g] - mean[g];
    });
    const effect = estimateSampleEffect(curves, residuals);
    for (let row = 0; row < genes.length; row++) {
      values[row * samples + i] = computePoe(curves, row, residuals[row] - effect);
    }
  }
  return poe;
}

/** Each row's index in `genes`, or −1. Fitted rows with duplicate ids are matched in order. */
function matchRows(genes: string[], rowIds: string[]): number[] {
  const fitted = createMultiIndexMap(genes);
  const geneIndices = rowIds.map(() => -1);
  for (const [id, rows] of createMultiIndexMap(rowIds)) {
    const fittedRows = fitted.get(id) ?? [-1];
    if (fittedRows.length > 1 && fittedRows.length !== rows.length) {
      throw createInputError({
        message: `The fit has ${fittedRows.length} rows called "${id}" and the new samples have ${rows.length}, so they cannot be matched.`,
        remedy: "Give the rows as they were fitted.",
      });
    }
    rows.forEach((row, index) => (geneIndices[row] = fittedRows[index] ?? fittedRows[0]));
  }
  return geneIndices;
}

/**
 * For each gene: σ⁻², and each uniform class's density relative to the middle class's peak density.
 */
interface PoeCurves {
  precision: Float64Array;
  over: Float64Array;
  under: Float64Array;
}

/**
 * The POE of `residual`. The uniform classes extend beyond their limits, so that it is monotone.
 */
function computePoe({ precision, over, under }: PoeCurves, row: number, residual: number): number {
  if (Number.isNaN(residual)) return NaN;
  const level = residual > 0 ? over[row] : under[row];
  if (level === 0) return 0;
  const outer = level / (level + Math.exp(-0.5 * precision[row] * residual * residual));
  return residual > 0 ? outer : -outer;
}

/**
 * Estimates the middle class's mean residual by EM, starting from the median. Constant genes are
 * ignored.
 */
function estimateSampleEffect(curves: PoeCurves, residuals: Float64Array): number {
  const rows = createRange(residuals.length).filter(
    (row) => Number.isFinite(residuals[row]) && curves.over[row] > 0,
  );
  let effect = rows.length > 0 ? computeMedian(rows.map((row) => residuals[row])) : 0;
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    let [weighted, total] = [0, 1 / (EFFECT_STANDARD_DEVIATION * EFFECT_STANDARD_DEVIATION)];
    for (const row of rows) {
      const middleProbability = 1 - Math.abs(computePoe(curves, row, residuals[row] - effect));
      weighted += middleProbability * curves.precision[row] * residuals[row];
      total += middleProbability * curves.precision[row];
    }
    const change = weighted / total - effect;
    effect += change;
    if (Math.abs(change) < TOLERANCE) break;
  }
  return effect;
}
