// Ridge-penalised Cox or logistic regression on every gene, stratified by study.
import { type Likelihood, type StudyPool, sumOverStudies } from "@metafactor/classifier";
import { withArena } from "@metafactor/kernels";
import {
  computeDotProduct,
  computeSum,
  createRange,
  scaleVector,
  standardizeVector,
} from "@metafactor/matrix";
import { PooledDesign } from "./design";
import { estimateGeneVariances } from "./gene-variances";
import { assignInnerFolds } from "./inner-folds";
import { createPooledLikelihood } from "./pooled-likelihood";
import { solveFits, SubspaceFit } from "./subspace-fit";

/** Candidates for the prior variance of a patient's log hazard or log odds, in ascending order. */
const PRIOR_VARIANCES = [1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8, 16, 32];
/** In units of log likelihood. The fits of the inner folds only rank candidates, and need less precision. */
const TOLERANCE = { innerFolds: 0.2, finalFit: 1e-3 };
const SLOPE_STEP_COUNT = 5;

export interface RidgePrior {
  /** Whether genes get the relative prior variances of `estimateGeneVariances`, instead of equal ones. */
  hasGeneVariances: boolean;
  /** The variance of each study's deviation from the shared coefficients, relative to theirs. */
  studyVariance: number;
}

export interface RidgeFit {
  /** The shared coefficient of each of the pool's genes. */
  weights: Float64Array;
  /** The selected one of `PRIOR_VARIANCES`. */
  priorVariance: number;
  /** The inner fold of each of the pool's concatenated patients. */
  folds: number[];
  /** Every patient's score under the fit without each inner fold and, last, under `weights`. */
  scores: Float64Array[];
}

/**
 * Selects the penalty with the highest sum of cross-validated log likelihood and a standard normal log
 * density for log(prior variance). The latter decides when there are too few events to do so.
 */
export function fitTunedRidge(
  pool: StudyPool,
  prior: RidgePrior = { hasGeneVariances: false, studyVariance: 0 },
): RidgeFit {
  return withArena((arena) => {
    const design = new PooledDesign(arena, pool);
    const relative = prior.hasGeneVariances
      ? estimateGeneVariances(pool, design)
      : new Float64Array(design.geneCount).fill(1);
    const squares = sumOverStudies(pool, () => (row) => computeDotProduct(row, row));
    const meanVariance = computeDotProduct(relative, squares) / design.patientCount;
    const geneVariances = scaleVector(relative, meanVariance > 0 ? 1 / meanVariance : 0);
    const multiplyByKernel = (vectors: Float64Array[]) =>
      design.multiplyByKernel(vectors, geneVariances, prior.studyVariance);

    const { folds, foldCount } = assignInnerFolds(pool);
    const likelihood = createPooledLikelihood(pool);
    const fits = createRange(foldCount + 1).map(
      (fold) =>
        new SubspaceFit(
          createPooledLikelihood(pool, (patient) => folds[patient] !== fold),
          design.patientCount,
        ),
    );
    let best = { criterion: -Infinity, priorVariance: NaN, duals: [] as Float64Array[] };
    for (const priorVariance of PRIOR_VARIANCES) {
      solveFits(fits, multiplyByKernel, priorVariance, TOLERANCE.innerFolds);
      const predictors = fits.map((fit) => fit.getPredictors());
      const heldOut = Float64Array.from(folds, (fold, patient) => predictors[fold][patient]);
      for (const { start, end } of design.studies) standardizeVector(heldOut.subarray(start, end));
      const logVariance = Math.log(priorVariance);
      const criterion = maximizeOverSlope(likelihood, heldOut) - (logVariance * logVariance) / 2;
      if (criterion > best.criterion)
        best = { criterion, priorVariance, duals: fits.map((fit) => fit.getDualCoefficients()) };
      else if (priorVariance >= 1) break;
    }
    const { priorVariance, duals } = best;
    solveFits([fits[foldCount]], multiplyByKernel, priorVariance, TOLERANCE.finalFit);
    const weights = design
      .multiplyTransposed(duals.with(foldCount, fits[foldCount].getDualCoefficients()))
      .map((total) => total.map((value, gene) => value * geneVariances[gene]));
    return { weights: weights[foldCount], priorVariance, folds, scores: design.multiply(weights) };
  });
}

/** The coefficients that maximise the log likelihood minus `penalty` × ‖β‖² / 2. */
export function fitRidge(pool: StudyPool, penalty: number, tolerance = TOLERANCE.finalFit) {
  return withArena((arena) => {
    const design = new PooledDesign(arena, pool);
    const fit = new SubspaceFit(createPooledLikelihood(pool), design.patientCount);
    const ones = new Float64Array(design.geneCount).fill(1);
    solveFits(
      [fit],
      (vectors) => design.multiplyByKernel(vectors, ones, 0),
      1 / penalty,
      tolerance,
    );
    return design.multiplyTransposed([fit.getDualCoefficients()])[0];
  });
}

/** Each study's scores from the inner fits that left them out, for its patients with a known outcome. */
export function getCrossFittedScores(
  { studies }: StudyPool,
  { folds, scores }: Pick<RidgeFit, "folds" | "scores">,
): Float64Array[] {
  return studies.map(({ cohort: { events } }, study) => {
    const start = computeSum(studies.slice(0, study).map(({ residuals }) => residuals.length));
    return events
      .map((_, i) => scores[folds[start + i]][start + i])
      .filter((_, i) => !Number.isNaN(events[i]));
  });
}

/**
 * The log likelihood of slope × `scores` at the best non-negative slope. Scores are calibrated later,
 * so the criterion must not depend on their scale.
 */
function maximizeOverSlope(likelihood: Likelihood, scores: Float64Array): number {
  const product = new Float64Array(scores.length);
  let best = -Infinity;
  for (let step = 0, slope = 0; step < SLOPE_STEP_COUNT; step++) {
    const point = likelihood(scores.map((score) => slope * score));
    best = Math.max(best, point.logLikelihood);
    point.multiplyByInformation(product, scores);
    const change = computeDotProduct(scores, point.residuals) / computeDotProduct(scores, product);
    slope = Math.max(0, slope + Math.min(1, change || 0));
  }
  return best;
}
