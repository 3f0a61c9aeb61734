import { type Matrix, getRow } from "@metafactor/matrix";

interface Scores {
  genes: { spreads: ArrayLike<number> };
  signatures: { weights: Matrix; covariances: Matrix };
}

/**
 * For each signature, the expected squared correlation between its score over the genes that are
 * `present` and its score over all the model's genes.
 */
export function computeSignatureCoverage(scores: Scores, present: boolean[]): number[] {
  return decomposePartialScores(scores, present).map(({ shared, noise }) =>
    shared > 0 ? (shared * shared) / (shared * shared + noise) : 0,
  );
}

/**
 * Decomposes the score from the genes `present` into `shared` × the standardized full score, plus a
 * residual of variance `noise`.
 *
 * Each weighted gene is its regression on the full score plus a residual. The residuals sum to zero
 * over all genes, so their sum over the genes present has variance uv / (u + v), where u is
 * `presentVariance` and v is `absentVariance`.
 */
export function decomposePartialScores({ genes, signatures }: Scores, present: boolean[]) {
  return signatures.weights.rowIds.map((_, term) => {
    const covariances = getRow(signatures.covariances, term);
    let [shared, presentVariance, absentVariance] = [0, 0, 0];
    const weights = getRow(signatures.weights, term);
    for (let gene = 0; gene < weights.length; gene++) {
      const weight = weights[gene];
      const sd = genes.spreads[gene];
      const covariance = covariances[gene];
      const residual = weight * weight * Math.max(0, sd * sd - covariance * covariance);
      if (present[gene]) {
        shared += weight * covariance;
        presentVariance += residual;
      } else absentVariance += residual;
    }
    return {
      shared,
      noise:
        absentVariance > 0
          ? (presentVariance * absentVariance) / (presentVariance + absentVariance)
          : 0,
    };
  });
}
