import {
  type Matrix,
  computeMedian,
  getRows,
  computeStandardDeviation,
  standardizeVector,
  standardizeRows,
} from "@metafactor/matrix";

/** Standard scores are clipped at this many standard deviations. */
export const MAX_ABS_STANDARD_SCORE = 3;

/** The genes that every study has, sorted so that the order of `studies` has no effect. */
export function findCommonGenes(studies: readonly string[][]): string[] {
  const sets = studies.map((genes) => new Set(genes));
  return studies[0].filter((gene) => sets.every((set) => set.has(gene))).sort();
}

/**
 * The comparator scale of Shen et al.: median-centers and scales each gene, then standardizes the
 * whole study.
 */
export function standardizeGlobally(expression: Matrix): Matrix {
  const result = { ...expression, values: expression.values.slice() };
  for (const row of getRows(result)) {
    const [center, sd] = [computeMedian(row), computeStandardDeviation(row)];
    for (let i = 0; i < row.length; i++) row[i] = sd > 0 ? (row[i] - center) / sd : 0;
  }
  standardizeVector(result.values);
  return result;
}

/**
 * Each gene's standard scores, with outliers clipped so that no single patient dominates a weight.
 */
export function computeStandardScores(expression: Matrix): Matrix {
  const result = standardizeRows(expression);
  for (const row of getRows(result)) {
    let isClipped = false;
    for (let i = 0; i < row.length; i++) {
      if (!(Math.abs(row[i]) > MAX_ABS_STANDARD_SCORE)) continue;
      row[i] = Math.sign(row[i]) * MAX_ABS_STANDARD_SCORE;
      isClipped = true;
    }
    if (isClipped) standardizeVector(row);
  }
  return result;
}
