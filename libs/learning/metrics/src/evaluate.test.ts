import {
  computeConcordance,
  createConcordanceCalculator,
  fitCoxModel,
} from "@metafactor/evaluation";
import { describe, expect, it } from "vitest";
import reference from "../../../methods/validation/src/test/reference.json";
import { evaluateCohorts } from "./test/evaluate-cohorts";

/** `covariates` replaces age and node. */
function appraise(cohort, { covariates, ...options } = {}) {
  return evaluateCohorts([{ ...cohort, covariates }], options).cohorts[0];
}

function expectClose(actual, expected) {
  if (typeof expected === "number") expect(actual).toBeCloseTo(expected, 6);
  else for (const key of Object.keys(expected)) expectClose(actual[key], expected[key]);
}

describe.each(reference.cohorts)("$name", (cohort) => {
  const result = appraise(cohort);

  it("has R's gain over the covariates", () => {
    expectClose(result.gain, cohort.gain);
    expect(result.gain.pValue / cohort.gainP).toBeCloseTo(1, 6);
  });

  it("has R's lead over a baseline", () => {
    expectClose(result.baselines[0].difference, cohort.baseline);
  });

  it("has R's results at the horizon", () => {
    expectClose(result.horizon, { ...cohort.horizon, areaUnderCurve: cohort.area });
  });

  it("has R's C overall and in a subgroup", () => {
    expectClose(result.concordance, cohort.concordance);
    expectClose(createConcordanceCalculator(cohort)(cohort.risk), cohort.concordance.value);
    expectClose(result.subgroups[1].concordance, cohort.nodePositive);
  });
});

const [first] = reference.cohorts;

it("widens every error that the risk enters, and no other", () => {
  const [usual, wide] = ["external", "cross-validation"].map((resampling) =>
    appraise(first, { resampling }),
  );
  const errors = ({ concordance, gain, baselines, horizon, subgroups }) =>
    [
      concordance,
      gain.logHazardRatio,
      gain.difference,
      baselines[0].difference,
      horizon.concordance,
      subgroups[1].concordance,
    ].map(({ standardError }) => standardError);
  expect(errors(wide)).toEqual(errors(usual).map((error) => Math.SQRT2 * error));
  expect(wide.gain.pValue).toBeGreaterThan(usual.gain.pValue);
  expect(wide.baselines[0].concordance).toEqual(usual.baselines[0].concordance);
});

it("pools cohorts as R's integration over their spread does", () => {
  const { pooled } = evaluateCohorts(reference.cohorts);
  expect(reference.pooled.heterogeneity).toBeGreaterThan(0.5);
  expectClose(pooled.concordance, reference.pooled);
  expect(pooled.subgroups.map(({ patients }) => patients).reduce((a, b) => a + b)).toBe(250);
});

it("weighs the gains in C by events, so that a cohort without a gain does not decide", () => {
  const {
    cohorts,
    pooled: { gain },
  } = evaluateCohorts(reference.cohorts);
  const total = cohorts.reduce((sum, item) => sum + item.events * item.gain.difference.value, 0);
  expect(gain.difference.value).toBeCloseTo(total / gain.events, 12);
  expect(gain.combined.value - gain.clinical.value).toBeCloseTo(gain.difference.value, 12);
});

it("passes over covariates that are constant or repeat others", () => {
  const { age, node } = first;
  const covariates = [age, age.map(() => 3), node, node.map((value) => 1 - value)];
  expectClose(appraise(first, { covariates }).gain, first.gain);
});

it("measures the gain among patients who have every covariate", () => {
  const covariates = [first.age.map((age, i) => (i < 7 ? NaN : age))];
  expect(appraise(first, { covariates }).gain.patients).toBe(63);
});

it("measures the gain beside a level that has no events", () => {
  const eventFree = first.events.map((event, i) => Number(event === 0 && i % 3 === 0));
  const { gain } = appraise(first, { covariates: [eventFree] });
  const others = (values) => values.filter((_, i) => !eventFree[i]);
  const outcomes = { years: others(first.years), events: others(first.events) };
  const [limit] = fitCoxModel([others(first.risk)], outcomes).coefficients;
  const z = ({ value, standardError }) => value / standardError;
  expect(z(gain.logHazardRatio)).toBeCloseTo(z(limit), 4);
});

it("claims no survival beyond the follow-up", () => {
  const { horizon } = appraise(first, { horizon: 50 });
  expect(horizon).toMatchObject({ areaUnderCurve: null, low: null });
  expect(horizon.concordance).toEqual(computeConcordance(first.risk, first));
});

it("appraises neither a constant risk nor a missing one", () => {
  for (const value of [1, NaN]) {
    const result = appraise({ ...first, risk: first.risk.map(() => value) });
    expect(result).toMatchObject({ concordance: null, gain: null, baselines: [], subgroups: [] });
  }
});

it("counts the model among the random signatures, and a tie against it", () => {
  const draws = [0.1, 0.2, computeConcordance(first.risk, first).value];
  expect(appraise(first, { draws }).random).toMatchObject({ pValue: 0.5, higherCount: 0 });
});

it("gives a paired difference in both directions, which equals the difference of the two values", () => {
  const { getValue } = evaluateCohorts([first]);
  const forward = getValue("concordance", { referenceMethod: "gene" });
  const backward = getValue("concordance", { method: "gene", referenceMethod: "model" });
  const values = ["model", "gene"].map((method) => getValue("concordance", { method }).value);
  expect(forward.value).toBeCloseTo(values[0] - values[1], 12);
  expect(backward).toMatchObject({ value: -forward.value, standardError: forward.standardError });
});

it("averages C over studies, with an error that allows for their heterogeneity", () => {
  const { cohorts, getValue } = evaluateCohorts(reference.cohorts);
  const values = cohorts.map((cohort) => cohort.concordance.value);
  const { value, standardError } = getValue("mean_concordance", { study: "(pooled)" });
  expect(value).toBeCloseTo(values.reduce((a, b) => a + b) / values.length, 12);
  const variance = cohorts.reduce((sum, cohort) => sum + cohort.concordance.standardError ** 2, 0);
  expect(standardError).toBeGreaterThan((1.2 * Math.sqrt(variance)) / values.length);
});

it("gives the same odds ratio with and without tumours that have no outcome", () => {
  const computeOddsRatio = (events) => {
    const years = events.map((event, patient) => (Number.isNaN(event) ? NaN : 12 - patient));
    return evaluateCohorts([{ risk: [...events.keys()], years, events }]).getValue("odds_ratio")
      .value;
  };
  const events = [0, 0, 1, 0, 1, 0, 1, 1];
  expect(computeOddsRatio(events)).toBeCloseTo(9, 12);
  expect(computeOddsRatio([...events, NaN, NaN, NaN, NaN])).toBeCloseTo(9, 12);
});
