import { computeCorrelation, computeMean, createRange, computeVariance } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { RandomGenerator, deriveSubstream } from "./random";

const DRAW_COUNT = 50_000;

it.each([
  ["drawUniform", [], 1 / 2, 1 / 12],
  ["drawNormal", [], 0, 1],
  ["drawGamma", [0.3], 0.3, 0.3],
  ["drawGamma", [7], 7, 7],
  ["drawBeta", [9, 1], 0.9, 9 / 1100],
  ["drawBinomial", [10, 0.3], 3, 2.1],
  ["drawBinomial", [20_000, 0.001], 20, 19.98],
  ["drawPositiveNormal", [0, 1], Math.sqrt(2 / Math.PI), 1 - 2 / Math.PI],
  ["drawPositiveNormal", [-3, 1], 0.2831, 0.07056],
  ["drawCategorical", [[1, 0, 3]], 1.5, 0.75],
])(
  "%s(%j) has the expected mean and variance",
  (name, parameters, expectedMean, expectedVariance) => {
    const random = new RandomGenerator(name);
    const values = createRange(DRAW_COUNT).map(() => random[name](...parameters));
    expect(Math.abs(computeMean(values) - expectedMean)).toBeLessThan(
      4 * Math.sqrt(expectedVariance / DRAW_COUNT),
    );
    expect(Math.abs(computeVariance(values) / expectedVariance - 1)).toBeLessThan(0.06);
  },
);

it("reproduces a stream, and gives uncorrelated first draws for adjacent streams", () => {
  const drawFirst = (chain) => new RandomGenerator(deriveSubstream(1, "chain", chain)).drawNormal();
  const values = createRange(DRAW_COUNT).map(drawFirst);
  expect(drawFirst(7)).toBe(values[7]);
  expect(Math.abs(computeCorrelation(values.slice(1), values.slice(0, -1)))).toBeLessThan(0.02);
});

it("throws on a NaN parameter instead of looping forever", () => {
  const random = new RandomGenerator("broken");
  expect(() => random.drawGamma(NaN)).toThrow("not finite");
  expect(() => random.drawPositiveNormal(1, NaN)).toThrow("not finite");
});
