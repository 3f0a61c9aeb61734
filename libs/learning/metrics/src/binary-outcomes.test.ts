import { describe, expect, it } from "vitest";
import reference from "./test/binary-reference.json";
import { evaluateCohorts } from "./test/evaluate-cohorts";
import { getPooledMetrics } from "./views/pooled-metrics";
import { getRiskEvaluation } from "./views/risk-evaluation";

const { age, arm, ...columns } = reference.cohort;
const survival = { ...columns, covariates: [age], arms: arm.map((code) => "abc"[code - 1]) };
const binary = { ...survival, years: age.map(() => NaN) };
const response = { ...binary, isFavorable: true };
const eventCount = binary.events.filter(Boolean).length;
const getArmKey = (level) => ({ subgroup: { variable: "arm", level } });

function expectLogRatio(row, expected) {
  expect(Math.log(row.value)).toBeCloseTo(expected.value, 6);
  expect(row.standardError).toBeCloseTo(expected.standardError, 4);
}

describe("a binary outcome", () => {
  const { getValue, index } = evaluateCohorts([binary]);

  it("has DeLong's AUC and paired difference, with n for n − 1 in the variance", () => {
    for (const [key, expected] of [
      [{}, reference.auc],
      [{ referenceMethod: "gene" }, reference.aucDifference],
    ]) {
      const row = getValue("auc", key);
      expect(row.value).toBeCloseTo(expected.value, 12);
      expect(Math.abs(row.standardError / expected.standardError - 1)).toBeLessThan(0.015);
      expect(getValue("concordance", key)).toEqual({ ...row, metric: "concordance" });
    }
  });

  it("has glm's odds ratios per SD", () => {
    expectLogRatio(getValue("odds_ratio_per_sd"), reference.oddsRatio);
    expectLogRatio(getValue("adjusted_odds_ratio"), reference.adjustedOddsRatio);
    expect(getValue("adjusted_odds_ratio").pValue / reference.adjustedP).toBeCloseTo(1, 6);
  });

  it("has no metric or label that needs follow-up times", () => {
    expect(index.rows.filter((row) => row.horizonYears || /hazard/.test(row.metric))).toEqual([]);
    expect(getPooledMetrics(index).filter(({ label }) => /\bC\b|ΔC/.test(label))).toEqual([]);
  });

  it.each([binary, response])("has an ROC curve whose area is the AUC", (cohort) => {
    const key = { method: "model", resampling: "external", study: "study 0" };
    const { rocCurve } = getRiskEvaluation(evaluateCohorts([cohort]).index, key, age.length);
    const { falsePositiveRates: x, sensitivities: y } = rocCurve;
    const area = x
      .slice(1)
      .reduce((sum, _, i) => sum + ((x[i + 1] - x[i]) * (y[i] + y[i + 1])) / 2, 0);
    expect(area).toBeCloseTo(reference.auc.value, 12);
  });

  it("differs only in its counts if the event is favourable", () => {
    expect(evaluateCohorts([response]).index.rows).toMatchObject(
      index.rows.map(({ metric, value, patients, events }) => ({
        metric,
        value,
        events: patients - events,
        outcomeType: "response",
      })),
    );
  });
});

it("pools each ratio over the studies of its outcome type, and C over all", () => {
  const { getValue, pooled } = evaluateCohorts([survival, binary, response]);
  const getPooled = (metric) => getValue(metric, { study: "(pooled)" });
  expect(getPooled("auc")).toMatchObject({ patients: 240, events: 120, outcomeType: "binary" });
  expect(getPooled("odds_ratio_per_sd").patients).toBe(240);
  expect(getPooled("hazard_ratio")).toMatchObject({ patients: 120, events: eventCount });
  expect(pooled.patients).toBe(360);
  expect(pooled.outcomeType).toBeUndefined();
});

describe.each([
  ["odds", binary],
  ["hazard", survival],
])("the treatment interaction on the %s ratio scale", (ratio, cohort) => {
  const metric = `interaction_${ratio}_ratio`;

  it("matches R's `score * arm` in each arm and each pair of arms", () => {
    const { getValue } = evaluateCohorts([cohort]);
    for (const [level, expected] of Object.entries(reference[ratio])) {
      const row = getValue(level.includes("vs") ? metric : `arm_${ratio}_ratio`, getArmKey(level));
      expectLogRatio(row, expected);
      const levels = level.split(" vs ");
      expect(row.patients).toBe(cohort.arms.filter((name) => levels.includes(name)).length);
    }
  });

  it("pools only the studies that have both arms, and excludes an arm with few events", () => {
    const replaceArms = (getArm) => ({ ...cohort, arms: cohort.arms.map(getArm) });
    const { getValue, index } = evaluateCohorts([
      replaceArms((name, patient) => (patient < 2 ? "rare" : name)),
      replaceArms((name) => (name === "a" ? null : name)),
      replaceArms(() => "b"),
    ]);
    const countPatients = (study, level) =>
      getValue(metric, { study, ...getArmKey(level) })?.patients ?? 0;
    expect(countPatients("(pooled)", "b vs a")).toBe(countPatients("study 0", "b vs a"));
    expect(countPatients("(pooled)", "c vs b")).toBe(
      countPatients("study 0", "c vs b") + cohort.arms.filter((name) => name !== "a").length,
    );
    const rows = index.rows.filter(({ subgroup }) => subgroup);
    expect(
      rows.filter((row) => row.study === "study 2" || /rare/.test(row.subgroup.level)),
    ).toEqual([]);
  });

  it("has the inflated variance of cross-validation", () => {
    const { getValue } = evaluateCohorts([cohort], { resampling: "cross-validation" });
    const { standardError } = reference[ratio]["b vs a"];
    expect(getValue(metric, getArmKey("b vs a")).standardError).toBeCloseTo(
      Math.SQRT2 * standardError,
      4,
    );
  });
});

it("gives no odds ratio for a risk score that separates the classes", () => {
  const risk = binary.events.map((event, patient) => event + patient / 1000);
  const { getValue } = evaluateCohorts([{ ...binary, risk }]);
  expect(getValue("auc").value).toBe(1);
  expect(getValue("odds_ratio_per_sd")).toBeUndefined();
  expect(getValue("interaction_odds_ratio", getArmKey("b vs a"))).toBeUndefined();
});
