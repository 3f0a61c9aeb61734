import { computeLogGamma, runMetropolisSteps, type RandomGenerator } from "@metafactor/mcmc";

/** Noise precisions are Gamma(shape, rate). */
export interface NoisePrior {
  shape: number;
  rate: number;
}

/** The prior of the shape is ½ plus an exponential variate with this mean. */
const MEAN_SHAPE = 10;
const MIN_SHAPE = 0.5;

/**
 * Draws the shape with the rate integrated out, then the rate. The rate's prior is exponential, with
 * a mean of `MEAN_SHAPE` times the variables' typical variance, so that no scale of data is favoured.
 */
export function drawNoisePrior(
  { shape }: NoisePrior,
  precisions: { count: number; sum: number; logSum: number },
  typicalVariance: number,
  random: RandomGenerator,
): NoisePrior {
  const { count, logSum } = precisions;
  const total = precisions.sum + 1 / (MEAN_SHAPE * typicalVariance);
  const logDensity = (logShape: number) => {
    const a = Math.exp(logShape);
    if (a < MIN_SHAPE) return -Infinity;
    const likelihood = a * logSum - count * computeLogGamma(a);
    const integral = computeLogGamma(count * a + 1) - (count * a + 1) * Math.log(total);
    return likelihood + integral - a / MEAN_SHAPE + logShape;
  };
  const newShape = Math.exp(
    runMetropolisSteps(logDensity, Math.log(shape), Math.sqrt(2 / count), random),
  );
  return { shape: newShape, rate: random.drawGamma(count * newShape + 1) / total };
}
