import { createMatrix, type Matrix, createRange } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";

export interface SimulatedMixture {
  /** Each gene has a different location and scale. */
  expression: Matrix;
  /** The true classes: −1, 0 or 1. */
  classes: Matrix;
}

/**
 * Simulates a study from the mixture model. The first `normals` samples are all in the middle
 * class.
 */
export function simulateMixture(
  genes: number,
  samples: number,
  seed = 1,
  normals = 0,
): SimulatedMixture {
  const random = new RandomGenerator(`mixture/${seed}`);
  const createIds = (prefix: string, count: number) =>
    createRange(count).map((i) => `${prefix}${i + 1}`);
  const [expression, classes] = createRange(2).map(() =>
    createMatrix(createIds("g", genes), createIds("s", samples)),
  );
  const effects = createRange(samples).map(() => 0.2 * random.drawNormal());
  for (let g = 0; g < genes; g++) {
    const level = 8 + 2 * random.drawNormal();
    const unit = Math.exp(0.5 * random.drawNormal());
    const sd = Math.sqrt(20 / random.drawGamma(40));
    const odds = [
      Math.exp(-2.5 + 0.7 * random.drawNormal()),
      1,
      Math.exp(-2 + 0.7 * random.drawNormal()),
    ];
    const [lowerLimit, upperLimit] = createRange(2).map(
      () => 3 * sd - Math.log(random.drawUniform()),
    );
    for (let i = 0; i < samples; i++) {
      const group = i < normals ? 0 : random.drawCategorical(odds) - 1;
      const residual =
        group === 0
          ? sd * random.drawNormal()
          : random.drawUniform() * (group > 0 ? upperLimit : -lowerLimit);
      classes.values[g * samples + i] = group;
      expression.values[g * samples + i] = level + unit * (effects[i] + residual);
    }
  }
  return { expression, classes };
}
