// Each gene's relative prior variance, from expression alone.
import type { StudyPool } from "@metafactor/classifier";
import { computeCrossProduct } from "@metafactor/kernels";
import {
  computeDotProduct,
  computeMedian,
  computeStandardDeviation,
  computeSum,
  createEvenlySpacedIndices,
  createRange,
} from "@metafactor/matrix";
import type { PooledDesign } from "./design";

/** A gene's standard deviation counts as at most this many times, or this fraction of, the study's median. */
const MAX_SCALE_RATIO = 5;
/** A study whose genes' log standard deviations vary less than this was standardised beforehand. */
const MIN_LOG_SCALE_VARIATION = 0.05;
const REFERENCE_GENE_COUNT = 64;
/** A small module has no reference gene, and so no replication, yet may be prognostic. */
const MIN_REPLICATION = 0.2;

/** The product of a gene's relative expression variance and of how well its co-expression replicates. */
export function estimateGeneVariances(pool: StudyPool, design: PooledDesign): Float64Array {
  const replication = estimateReplication(design);
  return estimateRelativeScales(pool).map((scale, gene) => scale * scale * replication[gene]);
}

/** The geometric mean over studies of each gene's standard deviation, relative to the study's median. */
function estimateRelativeScales({ genes, studies }: StudyPool): Float64Array {
  const [totals, weights] = [0, 1].map(() => new Float64Array(genes.length));
  for (const { cohort, geneIndices } of studies) {
    if (!cohort.standardDeviations) continue;
    const median = computeMedian(cohort.standardDeviations.filter((scale) => scale > 0));
    const limit = Math.log(MAX_SCALE_RATIO);
    const ratios = cohort.standardDeviations.map((scale) =>
      Math.max(-limit, Math.min(limit, Math.log(scale / median))),
    );
    const varying = ratios.filter((_, row) => cohort.standardDeviations![row] > 0);
    if (!(computeStandardDeviation(varying) > MIN_LOG_SCALE_VARIATION)) continue;
    const weight = Math.sqrt(cohort.events.length);
    geneIndices.forEach((gene, row) => {
      totals[gene] += weight * ratios[row];
      weights[gene] += weight;
    });
  }
  return totals.map((total, gene) => Math.exp(total / (weights[gene] || 1)));
}

/**
 * The mean cosine, over pairs of studies, of a gene's correlations with reference genes: the
 * integrative correlation of Parmigiani et al. (2004). For a gene of one study, it is predicted from the
 * fraction of those correlations' variance that exceeds sampling error.
 */
function estimateReplication({ arena, studies, geneCount }: PooledDesign): Float64Array {
  const studyCounts = new Int32Array(geneCount);
  for (const { geneIndices } of studies) for (const gene of geneIndices) studyCounts[gene]++;
  const maxCount = studyCounts.reduce((a, b) => Math.max(a, b), 0);
  if (maxCount < 2) return new Float64Array(geneCount).fill(1);
  const common = createRange(geneCount).filter((gene) => studyCounts[gene] === maxCount);
  const references = createEvenlySpacedIndices(REFERENCE_GENE_COUNT, common.length).map(
    (index) => common[index],
  );
  const size = references.length;
  const sums = new Float64Array(geneCount * size);
  const [weights, squaredWeights, strengths] = [0, 1, 2].map(() => new Float64Array(geneCount));
  for (const { values, geneIndices } of studies) {
    arena.withScope(() => {
      const referenceValues = arena.allocateBlock32(size, values.columns);
      const rows = references.map((gene) => geneIndices.indexOf(gene));
      rows.forEach((row, k) => row >= 0 && referenceValues.getRow(k).set(values.getRow(row)));
      const profiles = arena.allocateBlock32(values.rows, size);
      computeCrossProduct(profiles, values, referenceValues);
      rows.forEach((row, k) => row >= 0 && (profiles.getRow(row)[k] = 0));
      const weight = Math.sqrt(values.columns);
      geneIndices.forEach((gene, row) => {
        const offset = row * profiles.stride;
        let squares = 0;
        for (let k = 0; k < size; k++)
          squares += profiles.values[offset + k] * profiles.values[offset + k];
        if (squares === 0) return;
        const factor = weight / Math.sqrt(squares);
        for (let k = 0; k < size; k++)
          sums[gene * size + k] += factor * profiles.values[offset + k];
        strengths[gene] += weight * Math.max(0, 1 - (size * (values.columns - 1)) / squares);
        weights[gene] += weight;
        squaredWeights[gene] += weight * weight;
      });
    });
  }
  const cosines = weights.map((weight, gene) => {
    const sum = sums.subarray(gene * size, (gene + 1) * size);
    const pairWeight = weight * weight - squaredWeights[gene];
    return pairWeight > 0 ? (computeDotProduct(sum, sum) - squaredWeights[gene]) / pairWeight : NaN;
  });
  const predictors = strengths.map((total, gene) => total / (weights[gene] || 1));
  const sumShared = (values: Float64Array) =>
    computeSum(predictors.map((x, gene) => (Number.isNaN(cosines[gene]) ? 0 : x * values[gene])));
  const slope = Math.min(1, sumShared(cosines) / sumShared(predictors)) || 0;
  return cosines.map((cosine, gene) =>
    Math.max(MIN_REPLICATION, Number.isNaN(cosine) ? slope * predictors[gene] : cosine),
  );
}
