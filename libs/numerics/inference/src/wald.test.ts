import { expect, it } from "vitest";
import { toLogRatio, computeWaldLimits, computeWaldPValue, computeWaldRatio } from "./wald";

it("gives the same interval and p-value on the ratio and log scales", () => {
  const estimate = { value: -0.4, standardError: 0.25 };
  const ratio = computeWaldRatio(estimate.value, estimate.standardError);
  expect(toLogRatio(ratio).value).toBeCloseTo(estimate.value, 12);
  expect(toLogRatio(ratio).standardError).toBeCloseTo(estimate.standardError, 12);
  expect(Math.exp(computeWaldLimits(estimate).lower)).toBeCloseTo(ratio.lower, 12);
  expect(Math.exp(computeWaldLimits(estimate).upper)).toBeCloseTo(ratio.upper, 12);
  expect(computeWaldPValue(estimate)).toBe(ratio.pValue);
});
