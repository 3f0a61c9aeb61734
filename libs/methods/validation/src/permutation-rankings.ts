// Gene rankings under the null hypothesis that outcomes are independent of expression.
import { poolStudies, computeStandardScores } from "@metafactor/classifier";
import type { PermutationRankings } from "@metafactor/evaluation";
import { computeCrossProduct, withArena } from "@metafactor/kernels";
import { computeDotProduct, type Matrix, createRange } from "@metafactor/matrix";
import { RandomGenerator, type RandomStream } from "@metafactor/mcmc";

export const PERMUTATION_COUNT = 200;
const GENE_BATCH_SIZE = 256;

/** Outcomes are in column order, with NaN for missing values. */
interface Cohort {
  values: Matrix;
  years: Float64Array;
  events: Float64Array;
}

/** Permutes the outcomes within each study, and ranks the genes by their pooled score tests. */
export function computePermutationRankings(
  cohorts: Cohort[],
  stream: RandomStream,
): PermutationRankings {
  const { genes, studies } = poolStudies(
    cohorts.map((cohort) => ({ ...cohort, values: computeStandardScores(cohort.values) })),
  );
  const random = new RandomGenerator(stream);
  const slopes = createRange(PERMUTATION_COUNT).map(() => new Float32Array(genes.length));
  const variances = new Float64Array(genes.length);
  studies.forEach(({ rows, geneIndices, residuals }, study) => {
    const known = createRange(residuals.length).filter(
      (i) => !Number.isNaN(cohorts[study].events[i]),
    );
    const variance = computeDotProduct(residuals, residuals);
    for (const geneIndex of geneIndices) variances[geneIndex] += variance;
    withArena((arena) => {
      const permuted = arena.allocateBlock32(PERMUTATION_COUNT, residuals.length);
      for (let permutation = 0; permutation < PERMUTATION_COUNT; permutation++) {
        const row = permuted.getRow(permutation).fill(0);
        known.forEach((patient, index) => {
          const other = known[random.drawInteger(index + 1)];
          row[patient] = row[other];
          row[other] = residuals[patient];
        });
      }
      const batch = arena.allocateBlock32(GENE_BATCH_SIZE, residuals.length);
      const products = arena.allocateBlock32(PERMUTATION_COUNT, GENE_BATCH_SIZE);
      for (let start = 0; start < rows.length; start += GENE_BATCH_SIZE) {
        const count = Math.min(GENE_BATCH_SIZE, rows.length - start);
        for (let k = 0; k < count; k++) batch.getRow(k).set(rows[start + k]);
        computeCrossProduct(products, permuted, batch);
        slopes.forEach((totals, permutation) => {
          const row = products.getRow(permutation);
          for (let k = 0; k < count; k++) totals[geneIndices[start + k]] += row[k];
        });
      }
    });
  });
  return { genes, rankings: slopes.map((geneSlopes) => rankGenes(geneSlopes, variances)) };
}

/**
 * Packs each gene's index below its rounded score: a numeric sort is far faster than a comparator.
 */
function rankGenes(slopes: Float32Array, variances: Float64Array): Int32Array {
  const { length } = slopes;
  const keys = new Float64Array(length);
  for (let gene = 0; gene < length; gene++) {
    const score = Math.abs(slopes[gene]) / Math.sqrt(variances[gene]) || 0;
    keys[gene] = Math.round(1e6 * score) * length + gene;
  }
  keys.sort().reverse();
  return new Int32Array(keys.map((key) => key % length));
}
