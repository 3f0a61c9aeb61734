import { expect, it } from "vitest";
import { withArena } from "./arena";
import { NormalMixture } from "./mixture";

it.each([0, 5000])(
  "draws in proportion to the weights, with log weights near %s",
  (baseLogWeight) => {
    withArena((arena) => {
      const count = 19;
      const points = arena.allocateBlock32(3, count);
      points.write(Array.from({ length: 3 * count }, (_, i) => Math.sin(i * i)));
      const mixture = new NormalMixture(arena, 3, count);
      mixture.offsets.fill(-Infinity);
      const weights = [Math.exp(-1)];
      for (let component = 0; component < count; component++) {
        mixture.setCenter(component, points, component);
        const offset = component === 4 ? -Infinity : (component % 4) / 2;
        mixture.offsets[component] = baseLogWeight + offset;
        const differences = [0, 1, 2].map((d) => points.getRow(d)[component] - points.getRow(d)[2]);
        weights.push(Math.exp(offset - Math.hypot(...differences) ** 2 / 2));
      }
      const frequencies = weights.map(() => 0);
      for (let step = 0.5; step < 10_000; step++) {
        frequencies[1 + mixture.draw(points, 2, count, baseLogWeight - 1, step / 10_000)] += 1e-4;
      }
      const total = weights.reduce((sum, weight) => sum + weight);
      frequencies.forEach((frequency, index) =>
        expect(frequency).toBeCloseTo(weights[index] / total, 3),
      );
      expect(frequencies[5]).toBe(0);
    });
  },
);

it("finds the only near component when the others differ only in their last dimensions", () => {
  withArena((arena) => {
    const [dimensions, count, nearIndex] = [20, 40, 37];
    const points = arena.allocateBlock32(dimensions, count);
    const mixture = new NormalMixture(arena, dimensions, count);
    mixture.offsets.fill(-Infinity).fill(0, 0, count);
    for (let component = 0; component < count; component++) {
      if (component !== nearIndex) points.getRow(component < 16 ? 0 : 19)[component] = 30;
      mixture.setCenter(component, points, component);
    }
    const drawn = [0.01, 0.49, 0.51, 0.99].map((u) => mixture.draw(points, nearIndex, count, 0, u));
    expect(drawn).toEqual([-1, -1, nearIndex, nearIndex]);
    expect(mixture.draw(points, nearIndex, 32, 0, 0.99)).toBe(-1);
  });
});
