import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { evaluateRisk } from "./evaluate-risk";
import { expectRelativelyClose, referenceResults, tiedCohortArbitrary } from "./test/cohorts";

describe.each(referenceResults.cohorts)("against R's survival package, with $name", (cohort) => {
  const { concordance, hazardRatio, medianSplit } = evaluateRisk(cohort.risk, cohort);

  it("has the same C and standard error", () =>
    expectRelativelyClose(concordance, cohort.concordance));

  it("has the same hazard ratios", () => {
    expectRelativelyClose(hazardRatio, cohort.hazardRatio);
    expectRelativelyClose(medianSplit.hazardRatio, cohort.split.hazardRatio);
  });

  it("has the same log-rank test", () =>
    expectRelativelyClose(medianSplit.logRank, cohort.split.logRank));

  it.each(["low", "high"])("has the same Kaplan-Meier curve for %s risk", (group) => {
    for (const [field, expected] of Object.entries(cohort.split[group])) {
      const actual = medianSplit[group].steps.map((step) => step[field]);
      expect(actual).toHaveLength([expected].flat().length);
      expectRelativelyClose(actual, [expected].flat());
    }
  });
});

it("omits and counts patients with a missing value", () => {
  const { risk, years, events } = referenceResults.cohorts[0];
  const withMissing = evaluateRisk([...risk, NaN, 1, 1], {
    years: [...years, 1, NaN, 1],
    events: [...events, 1, 1, NaN],
  });
  expect(withMissing).toEqual({ ...evaluateRisk(risk, { years, events }), omitted: 3 });
});

it("gives curves but no statistics without events", () => {
  expect(evaluateRisk([1, 2, 3], { years: [1, 2, 3], events: [0, 0, 0] })).toMatchObject({
    concordance: null,
    hazardRatio: null,
    medianSplit: { logRank: null, hazardRatio: null, low: { patients: 2 }, high: { patients: 1 } },
  });
});

it("gives only counts for a constant risk score", () => {
  expect(evaluateRisk([0.1, 0.1, 0.1], { years: [1, 2, 3], events: [1, 1, 0] })).toEqual({
    patients: 3,
    events: 2,
    omitted: 0,
    concordance: null,
    hazardRatio: null,
    logHazardRatio: null,
    medianSplit: null,
  });
});

it("splits a score whose median is its highest value", () => {
  const { medianSplit } = evaluateRisk([0, 1, 1, 1], { years: [4, 3, 2, 1], events: [1, 1, 1, 1] });
  expect(medianSplit).toMatchObject({ threshold: 0, low: { patients: 1 }, high: { patients: 3 } });
});

it("round-trips through JSON", async () => {
  await fc.assert(
    fc.property(tiedCohortArbitrary, ({ risk, ...outcomes }) => {
      const result = evaluateRisk(risk, outcomes);
      expect(JSON.parse(JSON.stringify(result))).toEqual(result);
    }),
    { seed: 1, numRuns: 500 },
  );
});
