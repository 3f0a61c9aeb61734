import type { RandomGenerator } from "@metafactor/mcmc";

const DEGREES_OF_FREEDOM = 5;

export function drawUniformBetween(random: RandomGenerator, low: number, high: number): number {
  return low + (high - low) * random.drawUniform();
}

export function drawLogNormal(random: RandomGenerator, median: number, logSd: number): number {
  return median * Math.exp(logSd * random.drawNormal());
}

export function drawSign(random: RandomGenerator, negativeProbability = 0.5): number {
  return random.drawUniform() < negativeProbability ? -1 : 1;
}

/** Student's t, scaled to variance 1 (the polar method of Bailey, 1994). */
export function drawHeavyTailed(random: RandomGenerator): number {
  for (;;) {
    const x = 2 * random.drawUniform() - 1;
    const y = 2 * random.drawUniform() - 1;
    const radius = x * x + y * y;
    if (radius < 1) {
      const radialFactor = Math.exp((-2 / DEGREES_OF_FREEDOM) * Math.log(radius)) - 1;
      return x * Math.sqrt(((DEGREES_OF_FREEDOM - 2) * radialFactor) / radius);
    }
  }
}

/** A right-skewed variate with mean 0 and variance 1. */
export function drawSkewed(random: RandomGenerator): number {
  return (random.drawGamma(4) - 4) / 2;
}

/** A two-component mixture with weight ¼ on the lower component, mean 0 and variance 1. */
export function drawBimodal(random: RandomGenerator): number {
  return (random.drawUniform() < 0.25 ? -1.5 : 0.5) + 0.5 * random.drawNormal();
}

/**
 * A two-component mixture with weight ⅕ on a well-separated upper component, mean 0 and variance 1.
 */
export function drawSeparatedMixture(random: RandomGenerator): number {
  return (random.drawUniform() < 0.2 ? 1.92 : -0.48) + 0.28 * random.drawNormal();
}

/** Draws `count` of `items` without replacement, in random order. */
export function sampleWithoutReplacement<T>(
  random: RandomGenerator,
  items: readonly T[],
  count: number,
): T[] {
  return random.shuffle([...items]).slice(0, count);
}

export function roundToDecimals(value: number, decimals: 0 | 1 | 2 | 3): number {
  const unit = [1, 10, 100, 1000][decimals];
  return Math.round(value * unit) / unit + 0; // Adding zero turns −0 into 0.
}

export function formatNumberedId(prefix: string, index: number, digits: number): string {
  return prefix + String(index + 1).padStart(digits, "0");
}
