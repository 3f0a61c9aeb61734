import type { RandomGenerator } from "./random";

/**
 * Four univariate random-walk Metropolis steps. `sd` approximates the target's standard deviation.
 */
export function runMetropolisSteps(
  logDensity: (x: number) => number,
  start: number,
  sd: number,
  random: RandomGenerator,
): number {
  let x = start;
  let current = logDensity(x);
  for (let step = 0; step < 4; step++) {
    const proposal = x + 8 * sd * (random.drawUniform() - 0.5);
    const proposed = logDensity(proposal);
    if (Math.log(random.drawUniform()) < proposed - current) {
      x = proposal;
      current = proposed;
    }
  }
  return x;
}
