import {
  type Matrix,
  createMatrixFromRows,
  createRange,
  selectColumns,
  computeSum,
} from "@metafactor/matrix";
import { z } from "zod";

export const geneWeightsSchema = z
  .object({ genes: z.array(z.string()), weights: z.array(z.number()) })
  .refine(({ genes, weights }) => genes.length === weights.length);

/** The fraction of the sum of squared weights that belongs to rows of `expression`. */
export function computeWeightCoverage(
  { genes, weights }: z.output<typeof geneWeightsSchema>,
  expression: Matrix,
): number {
  const measured = new Set(expression.rowIds);
  const squares = weights.map((weight) => weight * weight);
  return (
    computeSum(squares.filter((_, gene) => measured.has(genes[gene]))) / computeSum(squares) || 0
  );
}

/** One row, in descending order of magnitude. */
export function sortGeneWeights(genes: string[], weights: ArrayLike<number>): Matrix {
  const order = createRange(genes.length).sort(
    (a, b) => Math.abs(weights[b]) - Math.abs(weights[a]),
  );
  return selectColumns(createMatrixFromRows(["weight"], genes, [weights]), order);
}
