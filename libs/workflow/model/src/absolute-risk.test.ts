import { createRange } from "@metafactor/matrix";
import { describe, expect, it } from "vitest";
import { addAbsoluteRisk, recalibrateModel } from "./absolute-risk";

const uncalibrated = { method: "recommended", scores: { weights: { columnIds: [] } } };
const risk = Float64Array.from(createRange(40));
const scored = { risk, warnings: [] };
const outcomes = {
  file: "local.tsv",
  years: risk.map((value) => 12 - value / 5 - (value % 3)),
  events: risk.map((value) => value % 2),
};

describe("a model without a calibration", () => {
  it("gives only risk scores", () => {
    expect(addAbsoluteRisk(uncalibrated, scored, {})).toEqual(scored);
    expect(addAbsoluteRisk(uncalibrated, scored, { horizon: [3] }).warnings).toEqual([
      expect.stringContaining("`--horizon` is ignored"),
    ]);
  });

  it("takes its slope, percentiles and risk groups from a local cohort", () => {
    const { model, description } = recalibrateModel(uncalibrated, risk, outcomes, {});
    expect(description).toMatch(/40 patients: new baseline hazard, and new slope/);
    const { probabilities, percentile, riskGroup } = addAbsoluteRisk(model, scored, {});
    expect(probabilities.survival_5y[0]).toBeGreaterThan(probabilities.survival_5y[39]);
    expect([percentile[0], percentile[39]]).toEqual([1.25, 98.75]);
    expect(riskGroup).toEqual(createRange(40).map((index) => (index < 20 ? "low" : "high")));
    // Under a reference, a sample is not standardised by the other samples of its file.
    const single = { risk: Float64Array.of(3), warnings: [] };
    expect(addAbsoluteRisk(model, single, { reference: "lab" }).percentile[0]).toBe(100);
  });

  it("is not recalibrated to under 10 events among the scored samples", () => {
    const partial = risk.map((value) => (value < 18 ? value : NaN));
    expect(() => recalibrateModel(uncalibrated, partial, outcomes, {})).toThrow(
      /local.tsv: Recalibration takes at least 10 events.*have 9/,
    );
  });
});

it("does not reverse a response's probabilities if the local outcome is not marked favourable", () => {
  const nonResponse = risk.map((value) => Number(value + 15 * (value % 2) > 27));
  const binary = { file: "local.tsv", years: risk.map(() => NaN) };
  const response = { ...binary, events: nonResponse, isFavorable: true };
  const unmarked = { ...binary, events: nonResponse.map((event) => 1 - event) };
  const trained = recalibrateModel(uncalibrated, risk, response, {}).model;
  expect(trained.calibration.slope).toBeGreaterThan(0);
  const { model } = recalibrateModel(trained, risk, unmarked, {});
  expect(addAbsoluteRisk(model, scored, {}).warnings).toEqual([
    expect.stringContaining("All samples get the same probability"),
  ]);
});
