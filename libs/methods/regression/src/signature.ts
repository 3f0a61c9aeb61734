// Signature scores (Merl et al., section 2.2).
import {
  addScaledVector,
  getColumn,
  createMatrix,
  type Matrix,
  createMatrixFromRows,
  createIndexMap,
  getRow,
  getRows,
} from "@metafactor/matrix";
import type { RegressionFit } from "./sampler";

/** A gene belongs to a term's signature if its inclusion probability exceeds this threshold. */
export const SIGNATURE_THRESHOLD = 0.99;

/** Terms × features: each effect divided by its feature's noise variance. */
export function computeSignatureWeights(
  { effect, noiseVariance }: RegressionFit,
  terms: string[],
): Matrix {
  const rows = terms.map((term) =>
    getColumn(effect, effect.columnIds.indexOf(term)).map(
      (value, row) => value / noiseVariance[row],
    ),
  );
  return createMatrixFromRows(terms, effect.rowIds, rows);
}

/** Terms × samples: weighted sums over the features that `expression` has. */
export function computeSignatureScores(weights: Matrix, expression: Matrix): Matrix {
  const scores = createMatrix(weights.rowIds, expression.columnIds);
  const rowById = createIndexMap(expression.rowIds);
  const [totals, terms] = [getRows(scores), getRows(weights)];
  weights.columnIds.forEach((id, feature) => {
    const rowIndex = rowById.get(id);
    if (rowIndex === undefined) return;
    const row = getRow(expression, rowIndex);
    totals.forEach((total, term) => addScaledVector(total, row, terms[term][feature]));
  });
  return scores;
}
