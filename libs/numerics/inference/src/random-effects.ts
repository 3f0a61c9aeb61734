import { computeDotProduct, computeMean, createRange, computeSum } from "@metafactor/matrix";
import { type Estimate, getStandardError } from "./wald";

export interface PooledEstimate extends Estimate {
  /** I²: the fraction of the estimates' variance that is due to heterogeneity. */
  heterogeneity: number;
}

/**
 * The scale of a half-t prior on the between-cohort standard deviation τ, for each statistic. Four
 * degrees of freedom give it heavy tails, so the data can dominate. C changes by about a quarter of
 * the log hazard ratio or log odds ratio per standard deviation.
 */
export const HETEROGENEITY_PRIOR_SCALE = {
  logHazardRatio: 0.25,
  logOddsRatio: 0.25,
  concordance: 0.06,
  gain: 0.025,
  /** Of the calibration slope, and of the log ratio of observed to expected events. */
  calibration: 0.5,
  brierScore: 0.05,
  brierDifference: 0.01,
};

/** The number of quadrature points for τ. They are densest near zero. */
const GRID_POINT_COUNT = 100;

/**
 * The posterior mean and standard deviation of the random-effects mean. Few estimates determine τ
 * poorly, so it is integrated out instead of being estimated as zero when they agree. `weights`
 * replace the inverse variances. Returns null if `estimates` is empty.
 */
export function poolEstimates(
  estimates: Estimate[],
  priorScale: number,
  weights?: number[],
): PooledEstimate | null {
  if (estimates.length === 0) return null;
  const values = estimates.map(({ value }) => value);
  const errors = estimates.map(getStandardError);
  const rawVariances = errors.map((error) => error * error);
  if (estimates.length === 1) {
    return { value: values[0], standardError: errors[0], heterogeneity: 0 };
  }
  // A standard error of zero results from too few comparable pairs, and must not get all the
  // weight.
  const variances = rawVariances.some((variance) => variance < 1e-12)
    ? rawVariances.map(() => Math.max(1e-12, computeMean(rawVariances)))
    : rawVariances;

  const maxTau = 40 * priorScale + 10 * (Math.max(...values) - Math.min(...values));
  const fits = createRange(GRID_POINT_COUNT).map((point) => {
    const root = (point + 0.5) / GRID_POINT_COUNT;
    const tau = maxTau * root * root * root;
    const fit = fitAtTau(tau, values, variances, weights);
    const logPrior =
      2 * Math.log(root) - 2.5 * Math.log(1 + (tau * tau) / (4 * priorScale * priorScale));
    return { ...fit, logMass: logPrior + fit.logLikelihood };
  });
  const maxLogMass = Math.max(...fits.map(({ logMass }) => logMass));
  const masses = fits.map(({ logMass }) => Math.exp(logMass - maxLogMass));
  const computeExpectation = (getValue: (fit: (typeof fits)[number]) => number) =>
    computeDotProduct(masses, fits.map(getValue)) / computeSum(masses);
  const value = computeExpectation(({ centre: center }) => center);
  const total = computeExpectation(
    ({ centre: center, variance }) => variance + (center - value) * (center - value),
  );
  const { q } = fitAtTau(0, values, variances);
  const heterogeneity = Math.max(0, 1 - (values.length - 1) / q);
  return { value, standardError: Math.sqrt(total), heterogeneity };
}

/** Given `tau`: the weighted mean, its variance, Cochran's Q and the restricted log likelihood. */
function fitAtTau(tau: number, values: number[], variances: number[], weights?: number[]) {
  const precisions = variances.map((variance) => 1 / (variance + tau * tau));
  const weightedMean = computeDotProduct(precisions, values) / computeSum(precisions);
  const q = computeSum(
    values.map((value, i) => precisions[i] * (value - weightedMean) * (value - weightedMean)),
  );
  const appliedWeights = weights ?? precisions;
  const total = computeSum(appliedWeights);
  return {
    centre: computeDotProduct(appliedWeights, values) / total,
    variance:
      computeSum(appliedWeights.map((weight, i) => (weight * weight) / precisions[i])) /
      (total * total),
    q,
    logLikelihood:
      (computeSum(precisions.map(Math.log)) - Math.log(computeSum(precisions)) - q) / 2,
  };
}
