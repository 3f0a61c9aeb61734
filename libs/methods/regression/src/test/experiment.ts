// Simulated two-group experiments with known effects, for the tests and the `power` benchmark.
import { type Matrix, createMatrixFromRows, createRange } from "@metafactor/matrix";
import type { RandomGenerator } from "@metafactor/mcmc";

export const MIN_EFFECT = 0.1;
export const MAX_EFFECT = 6;
/** Noise variances are scaled inverse χ², as limma assumes. */
export const NOISE_PRIOR = { degreesOfFreedom: 4, variance: 0.0625 };

export interface SimulatedExperiment {
  expression: Matrix;
  design: Matrix;
  effects: number[];
}

/** Draws the absolute effect of one gene, given its noise standard deviation. */
export type EffectSampler = (random: RandomGenerator, standardDeviation: number) => number;

const drawLogUniform = (random: RandomGenerator, min: number, max: number) =>
  min * (max / min) ** random.drawUniform();

export const effectSamplers = {
  "10% log-uniform": (random) =>
    random.drawUniform() < 0.1 ? drawLogUniform(random, MIN_EFFECT, MAX_EFFECT) : 0,
  "5% uniform": (random) =>
    random.drawUniform() < 0.05 ? MIN_EFFECT + (MAX_EFFECT - MIN_EFFECT) * random.drawUniform() : 0,
  "30% up to 0.6, 1% from 2": (random) => {
    const quantile = random.drawUniform();
    if (quantile < 0.01) return drawLogUniform(random, 2, MAX_EFFECT);
    return quantile < 0.31 ? drawLogUniform(random, MIN_EFFECT, 0.6) : 0;
  },
  "10% proportional to noise": (random, standardDeviation) => {
    if (random.drawUniform() >= 0.1) return 0;
    const effect = 4 * standardDeviation * Math.abs(random.drawNormal());
    return Math.min(MAX_EFFECT, Math.max(MIN_EFFECT, effect));
  },
} satisfies Record<string, EffectSampler>;

/** The first `groupSize` samples are controls. Effects have random signs. */
export function simulateExperiment(
  random: RandomGenerator,
  geneCount: number,
  groupSize: number,
  drawEffect: EffectSampler,
): SimulatedExperiment {
  const samples = createRange(2 * groupSize).map(String);
  const treated = createRange(2 * groupSize).map((sample) => Number(sample >= groupSize));
  const shape = NOISE_PRIOR.degreesOfFreedom / 2;
  const genes = createRange(geneCount).map(() => {
    const standardDeviation = Math.sqrt((shape * NOISE_PRIOR.variance) / random.drawGamma(shape));
    const effect = drawEffect(random, standardDeviation) * Math.sign(random.drawUniform() - 0.5);
    const level = 8 + 2 * random.drawNormal();
    const values = treated.map((x) => level + effect * x + standardDeviation * random.drawNormal());
    return { effect, values };
  });
  const rows = genes.map(({ values }) => values);
  return {
    expression: createMatrixFromRows(createRange(geneCount).map(String), samples, rows),
    design: createMatrixFromRows(["treated"], samples, [treated]),
    effects: genes.map(({ effect }) => effect),
  };
}

/**
 * The fraction of non-zero effects in the longest list of top-scoring genes whose true false
 * discovery rate is at most 5%. Tied genes enter the list together.
 */
export function computePower(scores: ArrayLike<number>, effects: number[]): number {
  const order = createRange(effects.length).sort((a, b) => scores[b] - scores[a]);
  let [truePositives, bestTruePositives] = [0, 0];
  order.forEach((gene, rank) => {
    if (effects[gene] !== 0) truePositives++;
    const isTied = scores[gene] === scores[order[rank + 1]];
    if (!isTied && truePositives >= 0.95 * (rank + 1)) bestTruePositives = truePositives;
  });
  return bestTruePositives / effects.filter((effect) => effect !== 0).length;
}
