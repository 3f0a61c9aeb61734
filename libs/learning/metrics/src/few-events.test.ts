import {
  computeConcordance,
  estimateKaplanMeier,
  estimateSurvivalAt,
} from "@metafactor/evaluation";
import { computeWaldLimits } from "@metafactor/inference";
import { computeMean, createRange } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { describe, expect, it } from "vitest";
import { computeIncrementalValue } from "@metafactor/validation";
import { measureCoverage, simulateCohort } from "../../../methods/validation/src/test/coverage";
import { evaluateCohorts } from "./test/evaluate-cohorts";

/** COVERAGE_DRAWS=2000 prints the table of docs/methods/validation.md. */
const DRAW_COUNT = Number(process.env.COVERAGE_DRAWS ?? 400);

describe.each([0, 0.75])("at a log hazard ratio of %f", (effect) => {
  it.each([1, 2, 3, 5, 10, 20])("intervals cover the true value with %i events", (count) => {
    const { gain, adjustedHazardRatio, ...coverages } = measureCoverage(count, effect, DRAW_COUNT);
    if (process.env.COVERAGE_DRAWS) {
      console.log(effect, count, { ...coverages, gain, adjustedHazardRatio });
    }
    for (const [name, coverage] of Object.entries(coverages)) {
      expect(coverage, name).toBeGreaterThan(0.9);
    }
    if (count < 10) {
      expect([gain, adjustedHazardRatio]).toEqual([null, null]);
    } else {
      expect(adjustedHazardRatio).toBeGreaterThan(0.9);
      // Its models are scored on the patients that they were fitted to.
      expect(gain).toBeGreaterThan(0.87);
    }
    // Intervals that are too wide fail too. With one event, the interval always contains 0.5.
    if (count > 1) expect(coverages.concordance).toBeLessThan(0.995);
  });
});

/** 41 patients, of whom only the one with the risk score `eventRank` has an event. */
function createOneEventCohort(eventRank) {
  const risk = Float64Array.from(createRange(41));
  const events = risk.map((rank) => Number(rank === eventRank));
  return { risk, events, years: events.map((event) => 2 - event) };
}

function poolCohorts(cohorts) {
  return evaluateCohorts(cohorts, { horizon: 1.5, draws: [0.5] }).pooled;
}

it("gives one event the standard error of a uniform rank", () => {
  const cohort = createOneEventCohort(12);
  const { value, standardError } = computeConcordance(cohort.risk, cohort);
  expect(value).toBeCloseTo(0.3, 12);
  // Mann and Whitney's variance: (n + 1) / (12 × cases × controls).
  expect(standardError).toBeCloseTo(Math.sqrt(42 / (12 * 40)), 3);
});

it("gives a binary outcome with one control the same standard error", () => {
  const { risk, events } = createOneEventCohort(12);
  const outcomes = { years: risk.map(() => 1), events: events.map((event) => 1 - event) };
  expect(computeConcordance(risk, outcomes).standardError).toBeCloseTo(
    Math.sqrt(42 / (12 * 40)),
    3,
  );
});

it("does not exclude chance in two studies with one event each", () => {
  const pooled = poolCohorts([createOneEventCohort(11), createOneEventCohort(13)]);
  for (const estimate of [pooled.concordance, pooled.horizon.concordance]) {
    expect(estimate.value).toBeCloseTo(0.3, 4);
    expect(computeWaldLimits(estimate).upper).toBeGreaterThan(0.7);
  }
});

it.each([0, 1, 12])("does not let one event at rank %i dominate a pool", (eventRank) => {
  const random = new RandomGenerator("pool");
  const large = createRange(2).map(() => simulateCohort(random, 60, 0.75, { patientCount: 200 }));
  const expected = poolCohorts(large);
  const actual = poolCohorts([...large, createOneEventCohort(eventRank)]);
  expect(Math.abs(actual.concordance.value - expected.concordance.value)).toBeLessThan(0.03);
  expect(Math.abs(actual.random.observed - expected.random.observed)).toBeLessThan(0.04);
});

it("gives survival an interval when no patient, or every patient, has had an event", () => {
  const years = createRange(10).map((index) => index + 1);
  const curve = estimateKaplanMeier({ years, events: years.map(() => 1) });
  // Wilson's limit for 10 of 10, as R's prop.test(10, 10) gives.
  expect(estimateSurvivalAt(curve, 0.5)).toEqual({
    survival: 1,
    lower: expect.closeTo(0.6555, 4),
    upper: 1,
  });
  expect(estimateSurvivalAt(curve, 11)).toEqual({
    survival: 0,
    lower: 0,
    upper: expect.closeTo(0.3445, 4),
  });
});

describe("the comparison with the clinical model", () => {
  function measureWorseRate(covariateEffect) {
    const random = new RandomGenerator("clinical model");
    const results = createRange(60).map(() => {
      const cohort = simulateCohort(random, 40, 0, { patientCount: 80, covariateEffect });
      const noise = createRange(3).map(() => cohort.risk.map(() => random.drawNormal()));
      const covariates = [{ name: "clinical", variables: [cohort.covariate, ...noise] }];
      const { difference, pValue } = computeIncrementalValue(
        cohort.risk,
        covariates,
        cohort,
        1,
      ).standalone;
      return Number(pValue < 0.05 && difference.value < 0);
    });
    return computeMean(results);
  }

  it("finds a useless risk score worse than a prognostic covariate", () => {
    expect(measureWorseRate(1.5)).toBeGreaterThan(0.9);
  });

  it("does not credit the clinical model with the noise that it fits", () => {
    expect(measureWorseRate(0)).toBeLessThan(0.07);
  });

  it("does not find a useless risk score better than an uninformative covariate", () => {
    const random = new RandomGenerator("uninformative covariate");
    const results = createRange(100).map(() => {
      const cohort = simulateCohort(random, 40, 0, { patientCount: 80 });
      const covariates = [{ name: "clinical", variables: [cohort.covariate] }];
      return computeIncrementalValue(cohort.risk, covariates, cohort, 1).standalone;
    });
    expect(Math.min(...results.map(({ concordance }) => concordance.value))).toBe(0.5);
    expect(computeMean(results.map(({ difference }) => difference.value))).toBeLessThan(0.01);
  });
});
