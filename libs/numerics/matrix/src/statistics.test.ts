import { expect, it } from "vitest";
import {
  computeCorrelation,
  normalizeLogWeights,
  computeQuantile,
  standardizeVector,
  computeVariance,
} from "./statistics";

it("interpolates quantiles as R does", () => {
  expect([0, 0.25, 0.5, 1].map((p) => computeQuantile([10, 1, 4, 2], p))).toEqual([1, 1.75, 3, 10]);
});

it("computes a small variance accurately when the mean is large", () => {
  expect(computeVariance([1e9 + 1, 1e9 + 2, 1e9 + 3])).toBe(1);
});

it("gives zero standard scores and correlation, not NaN, for constant values", () => {
  expect([...standardizeVector(Float64Array.of(3, 3, 3))]).toEqual([0, 0, 0]);
  expect(computeCorrelation([3, 3, 3], [1, 2, 4])).toBe(0);
});

it("normalises weights whose exponentials would overflow", () => {
  const weights = Float64Array.of(5000, 5000 + Math.log(3), -Infinity);
  normalizeLogWeights(weights);
  expect([...weights]).toEqual([expect.closeTo(0.25, 9), expect.closeTo(0.75, 9), 0]);
});
