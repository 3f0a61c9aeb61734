import * as fc from "fast-check";
import { expect, it } from "vitest";
import { computeCoxHazardRatio } from "./cox";
import { tiedCohortArbitrary } from "./test/cohorts";

it("is null when the likelihood is monotone in either direction", () => {
  const outcomes = { years: [1, 2, 3, 4], events: [1, 1, 1, 0] };
  expect(computeCoxHazardRatio([4, 3, 2, 1], outcomes)).toBeNull();
  expect(computeCoxHazardRatio([0, 0, 0, 1], outcomes)).toBeNull();
  expect(computeCoxHazardRatio([4, 2, 3, 1], outcomes).ratio).toBeGreaterThan(1);
});

it("is unaffected by an extreme value whose event is the earliest", () => {
  const outcomes = { years: [2, 3, 4, 5], events: [1, 1, 1, 0] };
  const { ratio } = computeCoxHazardRatio([4, 2, 3, 1], outcomes);
  const withExtreme = { years: [...outcomes.years, 1], events: [...outcomes.events, 1] };
  expect(computeCoxHazardRatio([4, 2, 3, 1, 5000], withExtreme).ratio).toBeCloseTo(ratio, 7);
});

it("inverts the ratio when the covariate is negated and shifted", async () => {
  await fc.assert(
    fc.property(tiedCohortArbitrary, ({ risk, ...outcomes }) => {
      const forward = computeCoxHazardRatio(risk, outcomes);
      const backward = computeCoxHazardRatio(
        risk.map((value) => 1e6 - value),
        outcomes,
      );
      if (forward === null) expect(backward).toBeNull();
      else expect(forward.lower * backward.upper).toBeCloseTo(1, 6);
    }),
    { seed: 1, numRuns: 500 },
  );
});
