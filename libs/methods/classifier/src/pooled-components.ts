import {
  createEvenlySpacedIndices,
  createMatrix,
  computeDotProduct,
  type Matrix,
  createIndexMap,
  computeSum,
} from "@metafactor/matrix";
import { estimateComponents, MAX_COMPONENT_SAMPLES } from "@metafactor/projection";
import type { StudyPool } from "./pool";

/**
 * The correlation components of `genes` across the `pool`'s studies. A gene is 0, its mean, in a study
 * that lacks it. Genes that were selected for their correlation with the outcome are spuriously
 * correlated with each other in the same samples, so the null model's residuals are regressed out.
 */
export function estimatePooledComponents(pool: StudyPool, genes: string[]): Matrix {
  const sampleCount = computeSum(pool.studies.map(({ residuals }) => residuals.length));
  // Only the samples that `estimateComponents` reads are copied.
  const samples = createEvenlySpacedIndices(MAX_COMPONENT_SAMPLES, sampleCount);
  const pooled = createMatrix(genes, samples.map(String));
  const rowByGene = createIndexMap(genes);
  const targetRows = pool.genes.map((gene) => rowByGene.get(gene));
  let start = 0;
  for (const { rows, geneIndices, residuals } of pool.studies) {
    const firstColumn = samples.findIndex((sample) => sample >= start);
    const patients = samples.map((i) => i - start).filter((i) => i >= 0 && i < residuals.length);
    const sumOfSquares = computeDotProduct(residuals, residuals) || 1;
    rows.forEach((row, index) => {
      const target = targetRows[geneIndices[index]];
      if (target === undefined) return;
      const slope = computeDotProduct(row, residuals) / sumOfSquares;
      const offset = target * samples.length + firstColumn;
      for (let k = 0; k < patients.length; k++)
        pooled.values[offset + k] = row[patients[k]] - slope * residuals[patients[k]];
    });
    start += residuals.length;
  }
  return estimateComponents(pooled);
}
