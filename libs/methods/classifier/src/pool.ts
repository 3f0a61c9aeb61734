import { addScaledVector, computeDotProduct, createIndexMap, getRows } from "@metafactor/matrix";
import { createLikelihood, type LikelihoodPoint } from "./likelihood";
import type { TrainingCohort } from "./types";

export interface PoolCohort extends Pick<TrainingCohort, "values" | "years" | "events"> {
  /** Each gene's standard deviation before it was standardised. */
  standardDeviations?: Float64Array;
}

/** A study, with its likelihood at no effect. */
export interface PooledStudy extends LikelihoodPoint {
  cohort: PoolCohort;
  rows: Float64Array[];
  /** Each row's index in the pool's `genes`. */
  geneIndices: number[];
}

/** Several studies, on the union of their genes. */
export interface StudyPool {
  genes: string[];
  studies: PooledStudy[];
}

export function poolStudies(cohorts: PoolCohort[]): StudyPool {
  const genes = [...new Set(cohorts.flatMap(({ values }) => values.rowIds))].sort();
  const indexByGene = createIndexMap(genes);
  const studies = cohorts.map((cohort) => ({
    ...createLikelihood(cohort)(new Float64Array(cohort.events.length)),
    cohort,
    rows: getRows(cohort.values),
    geneIndices: cohort.values.rowIds.map((gene) => indexByGene.get(gene)!),
  }));
  return { genes, studies };
}

/** `study` with other statuses. NaN removes a patient from the likelihood. */
export function replaceEvents(study: PooledStudy, events: Float64Array): PooledStudy {
  const cohort = { ...study.cohort, events };
  return { ...study, ...createLikelihood(cohort)(new Float64Array(events.length)), cohort };
}

/** For each gene, the sum of a per-row term over the studies that measured it. */
export function sumOverStudies(
  { genes, studies }: StudyPool,
  createTermCalculator: (study: PooledStudy) => (row: Float64Array) => number,
): Float64Array {
  const totals = new Float64Array(genes.length);
  for (const study of studies) {
    const computeTerm = createTermCalculator(study);
    study.rows.forEach((row, index) => (totals[study.geneIndices[index]] += computeTerm(row)));
  }
  return totals;
}

/** Each patient's Σ weight × value. */
export function computeLinearScore(
  { rows, geneIndices, residuals }: PooledStudy,
  weights: Float64Array,
): Float64Array {
  const scores = new Float64Array(residuals.length);
  rows.forEach(
    (row, index) =>
      weights[geneIndices[index]] !== 0 &&
      addScaledVector(scores, row, weights[geneIndices[index]]),
  );
  return scores;
}

/** The gradient of the log likelihood with respect to each gene's coefficient, at zero. */
function computeGradient(pool: StudyPool): Float64Array {
  return sumOverStudies(
    pool,
    ({ residuals }) =>
      (row) =>
        computeDotProduct(row, residuals),
  );
}

/**
 * Each gene's score test statistic, stratified by study. It is standard normal under the null
 * hypothesis.
 */
export function computeCoxScores(pool: StudyPool): Float64Array {
  const variances = sumOverStudies(pool, ({ multiplyByInformation, residuals }) => {
    const product = new Float64Array(residuals.length);
    return (row) => {
      multiplyByInformation(product, row);
      return computeDotProduct(row, product);
    };
  });
  return computeGradient(pool).map((slope, gene) =>
    variances[gene] > 1e-9 ? slope / Math.sqrt(variances[gene]) : 0,
  );
}
