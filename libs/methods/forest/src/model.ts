import { computeStandardScores } from "@metafactor/classifier";
import { computeSum, type Matrix, selectRowsById } from "@metafactor/matrix";
import { hasEnoughGenes } from "@metafactor/projection";
import { z } from "zod";
import { binStandardScores, MISSING_BIN } from "./bins";
import { averageTrees, indexTrees } from "./trees";

export function encodeNodes(nodes: Int32Array): string {
  return new Uint8Array(nodes.buffer, nodes.byteOffset, nodes.byteLength).toBase64();
}

/** Empty if `text` is not a whole number of nodes. */
function decodeNodes(text: string): Int32Array {
  const bytes = Uint8Array.fromBase64(text);
  return bytes.length % 4 === 0 ? new Int32Array(bytes.buffer) : new Int32Array();
}

export const forestModelSchema = z
  .object({
    genes: z.array(z.string()),
    /** Each gene's fraction of the splits' statistics, with the sign of its pooled Cox score. */
    weights: z.array(z.number().min(-1).max(1)),
    /** The little-endian nodes from `growForest`. */
    nodes: z.base64({ abort: true }),
    /** The settings that tuning selected. */
    candidateCount: z.int(),
    minLeafSize: z.int(),
  })
  .refine(
    ({ genes, weights, nodes }) =>
      genes.length === weights.length && indexTrees(decodeNodes(nodes), genes.length) !== undefined,
  );

export type ForestModel = z.output<typeof forestModelSchema>;

/**
 * Scores a cohort (genes × samples, without missing values, on its original scale) using the available
 * genes. `coverage` is their fraction of the squared weights: a gene's effect on the forest's score is
 * roughly proportional to its weight, since that counts how often the gene is split on.
 */
export function scoreForest(
  { genes, weights, nodes }: ForestModel,
  expression: Matrix,
): { risk: Float64Array; coverage: number } {
  const sampleCount = expression.columnIds.length;
  const bins = binStandardScores(computeStandardScores(selectRowsById(expression, genes)), genes);
  const isPresent = genes.map((_, gene) => bins[gene * sampleCount] !== MISSING_BIN);
  const squares = weights.map((weight) => weight * weight);
  const fraction = computeSum(squares.filter((_, gene) => isPresent[gene])) / computeSum(squares);
  return {
    risk: averageTrees(decodeNodes(nodes), bins, sampleCount),
    coverage: hasEnoughGenes(isPresent) ? fraction || 0 : 0,
  };
}
