import type { SparseGeneVector } from "../records/vector";

export interface SimilarityResult {
  /** The absolute cosine similarity. */
  similarity: number;
  direction: "same" | "opposite" | "";
  sharedGeneCount: number;
}

/** The query vector. A gene that no signature contains has id 0, and still contributes to the norm. */
export interface QueryVector {
  genes: ArrayLike<number>;
  /** Of unit norm. If absent, all genes have equal weight and signs are ignored. */
  weights?: ArrayLike<number>;
}

/**
 * Returns a function that compares a stored vector with `genes` and `weights`, in one pass over the
 * vector.
 */
export function createSimilarityScorer({
  genes,
  weights,
}: QueryVector): (vector: SparseGeneVector) => SimilarityResult {
  const size = Array.from(genes).reduce((max, gene) => Math.max(max, gene), 0) + 1;
  const [member, dense] = [new Uint8Array(size), new Float64Array(size)];
  for (let index = 0; index < genes.length; index++) {
    member[genes[index]] = 1;
    dense[genes[index]] = weights?.[index] ?? 1 / Math.sqrt(genes.length);
  }
  return ({ genes: storedGenes, weights: storedWeights }) => {
    let [sharedCount, product] = [0, 0];
    for (let index = 0; index < storedGenes.length; index++) {
      const gene = storedGenes[index];
      if (gene >= size) continue;
      sharedCount += member[gene];
      product += dense[gene] * (weights ? storedWeights[index] : Math.abs(storedWeights[index]));
    }
    return {
      // Stored weights are float32, with seven significant digits.
      similarity: Math.round(Math.abs(product) * 1e6) / 1e6,
      direction: !weights || product === 0 ? "" : product > 0 ? "same" : "opposite",
      sharedGeneCount: sharedCount,
    };
  };
}
