import { expect, it } from "vitest";
import { countOutcomes, computeErrorRates, computeOddsRatio } from "./odds-ratio";

const createCounts = (a, b, c, d) => ({ high: { poor: a, good: b }, low: { poor: c, good: d } });

it("gives the odds ratio of Shen et al. from their counts", () => {
  const { ratio, lower, upper, pValue } = computeOddsRatio(
    createCounts(84, 122 - 84, 65, 183 - 65),
  );
  expect([ratio, lower, upper].map((value) => value.toFixed(1))).toEqual(["4.0", "2.5", "6.5"]);
  expect(pValue).toBeLessThan(0.0001);
});

it("is finite with an empty cell, and null with an empty group or outcome", () => {
  expect(computeOddsRatio(createCounts(5, 0, 2, 7)).ratio).toBeCloseTo(
    (5.5 * 7.5) / (0.5 * 2.5),
    10,
  );
  expect(computeOddsRatio(createCounts(0, 0, 2, 7))).toBeNull();
  expect(computeOddsRatio(createCounts(0, 3, 0, 7))).toBeNull();
});

it("counts the patients whose group and outcome are known", () => {
  expect(countOutcomes([1, 1, 0, 0, NaN, 1], [1, 0, 0, 0, 1, NaN])).toEqual(
    createCounts(1, 1, 0, 2),
  );
});

it("gives a balanced error rate of 0.5 when every patient is classified as low risk", () => {
  expect(computeErrorRates(createCounts(0, 0, 10, 90))).toEqual({ plain: 0.1, balanced: 0.5 });
});
