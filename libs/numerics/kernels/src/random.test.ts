import { expect, it } from "vitest";
import { withArena } from "./arena";
import { VectorRandom } from "./random";
import { createBitSource } from "./test/bits";

const DRAW_COUNT = 200_000;
const drawValues = (fill) =>
  withArena((arena) => {
    const block = arena.allocateBlock32(1, DRAW_COUNT);
    fill(new VectorRandom(arena, createBitSource()), block);
    return block.read();
  });
const computeMeanStatistic = (values, f) =>
  values.reduce((sum, x, i) => sum + f(x, i), 0) / values.length;

it("draws independent normal variates, with the correct tail probability", () => {
  const values = drawValues((random, block) => random.fillNormal(block));
  expect(Math.abs(computeMeanStatistic(values, (x) => x))).toBeLessThan(0.008);
  expect(Math.abs(computeMeanStatistic(values, (x) => x * x) - 1)).toBeLessThan(0.012);
  expect(Math.abs(computeMeanStatistic(values, (x) => +(x > 3)) - 0.00135)).toBeLessThan(0.0003);
  for (const lag of [1, 4, 8]) {
    expect(Math.abs(computeMeanStatistic(values, (x, i) => x * values.at(i - lag)))).toBeLessThan(
      0.008,
    );
  }
});

it.each([1, 2.5, 130])("draws Gamma variates of shape %s", (shape) => {
  const values = drawValues((random, block) => random.fillGamma(block, shape));
  const standard = values.map((x) => (x - shape) / Math.sqrt(shape));
  expect(Math.abs(computeMeanStatistic(standard, (x) => x))).toBeLessThan(0.008);
  expect(Math.abs(computeMeanStatistic(standard, (x) => x * x) - 1)).toBeLessThan(0.025);
  expect(
    Math.abs(computeMeanStatistic(standard, (x) => x ** 3) - 2 / Math.sqrt(shape)),
  ).toBeLessThan(0.12);
});
