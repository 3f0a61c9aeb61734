// The hyperparameters. Each has a uniform prior on a wide range, on the log scale if it is positive.
import type { PoeKernel, PoePopulation } from "@metafactor/kernels";
import { computeLogGamma, type RandomGenerator } from "@metafactor/mcmc";

type Range = [lower: number, upper: number];

export const EFFECT_STANDARD_DEVIATION = 1;

export interface Hyperprior {
  /** The standard deviation of sample effects before they are centred. */
  effectSpread: number;
  /**
   * The prior standard deviation of the mean of μ, whose prior is normal around 0 instead of
   * uniform.
   */
  mean: number;
  meanSpread: Range;
  shape: Range;
  /** The mean of σ⁻². */
  precision: Range;
  logOdds: Range;
  logOddsSpread: Range;
  excess: Range;
}

/**
 * Each gene is standardized by an estimated median and standard deviation, so its μ and σ vary at
 * least as much as those estimates. The same data cannot reveal that, so the prior ranges impose
 * it.
 */
export function createWeakHyperprior(samples: number): Hyperprior {
  return {
    effectSpread: EFFECT_STANDARD_DEVIATION,
    mean: 1,
    meanSpread: [1 / Math.sqrt(samples), 2],
    shape: [1, Math.max(2, samples / 2)],
    precision: [0.25, 100],
    logOdds: [-6, 1],
    logOddsSpread: [0.5, 3],
    excess: [0.25, 20],
  };
}

export function drawPopulation(
  population: PoePopulation,
  kernel: PoeKernel,
  prior: Hyperprior,
  random: RandomGenerator,
): void {
  const count = kernel.genes;
  const means = summarizeNormalSample(count, kernel.sumField("mean"));
  const precision = count / square(population.meanSpread);
  const total = precision + 1 / square(prior.mean);
  population.mean = (precision * means.centre) / total + random.drawNormal() / Math.sqrt(total);
  population.meanSpread = drawLogScaleSlice(
    (sd) => means.logDensity(population.mean, sd),
    population.meanSpread,
    prior.meanSpread,
    random,
  );

  const precisions = kernel.sumField("precision").sum;
  const logPrecisions = -2 * kernel.sumField("logSpread").sum;
  const computeGammaLogDensity = (shape: number, meanPrecision: number) =>
    count * (shape * Math.log(shape / meanPrecision) - computeLogGamma(shape)) +
    shape * (logPrecisions - precisions / meanPrecision);
  const meanPrecision = drawLogScaleSlice(
    (value) => computeGammaLogDensity(population.shape, value),
    population.shape / population.rate,
    prior.precision,
    random,
  );
  population.shape = drawLogScaleSlice(
    (value) => computeGammaLogDensity(value, meanPrecision),
    population.shape,
    prior.shape,
    random,
  );
  population.rate = population.shape / meanPrecision;

  const { logOdds, logOddsSpread, excess } = population;
  for (const side of [0, 1]) {
    const { logDensity } = summarizeNormalSample(count, kernel.sumField("logOdds", side));
    logOdds[side] = drawSlice(
      (center) => logDensity(center, logOddsSpread[side]),
      logOdds[side],
      prior.logOdds,
      random,
    );
    logOddsSpread[side] = drawLogScaleSlice(
      (sd) => logDensity(logOdds[side], sd),
      logOddsSpread[side],
      prior.logOddsSpread,
      random,
    );
    const excesses = kernel.sumField("excess", side).sum;
    excess[side] = drawLogScaleSlice(
      (value) => -count * Math.log(value) - excesses / value,
      excess[side],
      prior.excess,
      random,
    );
  }
}

function summarizeNormalSample(count: number, total: { sum: number; squares: number }) {
  const center = total.sum / count;
  const squares = total.squares - total.sum * center;
  const logDensity = (location: number, sd: number) =>
    -count * Math.log(sd) - (squares + count * square(center - location)) / (2 * square(sd));
  return { centre: center, logDensity };
}

function square(x: number): number {
  return x * x;
}

/**
 * Slice sampling that shrinks from the whole range (Neal, 2003). It needs no tuning, even at a
 * bound.
 */
function drawSlice(
  logDensity: (x: number) => number,
  current: number,
  [lower, upper]: Range,
  random: RandomGenerator,
): number {
  const start = Math.min(Math.max(current, lower), upper);
  const level = logDensity(start) + Math.log(random.drawUniform());
  for (;;) {
    const x = lower + (upper - lower) * random.drawUniform();
    if (!(logDensity(x) < level)) return x;
    if (x < start) lower = x;
    else upper = x;
  }
}

function drawLogScaleSlice(
  logDensity: (x: number) => number,
  current: number,
  [lower, upper]: Range,
  random: RandomGenerator,
): number {
  const range: Range = [Math.log(lower), Math.log(upper)];
  return Math.exp(drawSlice((x) => logDensity(Math.exp(x)), Math.log(current), range, random));
}
