import { createRange } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { expect, it } from "vitest";
import { HETEROGENEITY_PRIOR_SCALE, poolEstimates } from "./random-effects";
import { computeWaldPValue } from "./wald";

const { logHazardRatio: PRIOR_SCALE } = HETEROGENEITY_PRIOR_SCALE;

/** The coverage of the 95% confidence interval. Standard errors correspond to 25 to 280 events. */
function estimateCoverage(cohorts, tau, draws = 400) {
  const random = new RandomGenerator(`coverage ${cohorts}`);
  const covered = createRange(draws).filter(() => {
    const estimates = createRange(cohorts).map(() => {
      const standardError = 0.06 + 0.14 * random.drawUniform();
      return {
        value: tau * random.drawNormal() + standardError * random.drawNormal(),
        standardError,
      };
    });
    return computeWaldPValue(poolEstimates(estimates, PRIOR_SCALE)) > 0.05;
  });
  return covered.length / draws;
}

it.each([2, 3, 5])("covers the mean of %i cohorts whose true values differ", (cohorts) => {
  // 0.95 minus two Monte Carlo standard errors.
  expect(estimateCoverage(cohorts, 0.2)).toBeGreaterThan(0.928);
});

it("narrows to the fixed-effect error when many precise cohorts agree", () => {
  const estimates = createRange(100).map(() => ({ value: 0.4, standardError: 0.02 }));
  const { value, standardError, heterogeneity } = poolEstimates(estimates, PRIOR_SCALE);
  expect([value, heterogeneity]).toEqual([expect.closeTo(0.4, 12), 0]);
  expect(standardError / 0.002).toBeCloseTo(1, 1);
});

it("widens the standard error when heterogeneity far exceeds the prior scale", () => {
  const estimates = [-3, 3].map((value) => ({ value, standardError: 0.05 }));
  expect(poolEstimates(estimates, PRIOR_SCALE).standardError).toBeGreaterThan(1.5);
});

it("does not give all the weight to a standard error of zero", () => {
  const estimates = [
    { value: 1, standardError: 0 },
    { value: 0.6, standardError: 0.04 },
  ];
  expect(poolEstimates(estimates, HETEROGENEITY_PRIOR_SCALE.concordance).value).toBeCloseTo(0.8);
});
