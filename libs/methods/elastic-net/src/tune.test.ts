import { createRange, getRow } from "@metafactor/matrix";
import { describe, expect, it } from "vitest";
import {
  computeMaxAbsDifference,
  drawStandardizedCohort,
  reference,
  referenceCohorts,
  toBinaryCohort,
} from "./test/cohorts";
import { tuneElasticNet } from "./tune";

it("matches cv.glmnet's penalty, coefficients and held-out predictors, with a shorter path", () => {
  const { penalty, coefficients, crossFittedRisk, path } = tuneElasticNet(referenceCohorts, 0.5);
  const expected = reference.tuned;
  expect(penalty).toBeCloseTo(expected.penalty, 6);
  expect(computeMaxAbsDifference(coefficients, expected.coefficients)).toBeLessThan(1e-5);
  const risk = crossFittedRisk.flatMap((values) => [...values]);
  expect(computeMaxAbsDifference(risk, expected.crossFittedRisk)).toBeLessThan(2e-3);
  expect(path.length).toBeLessThan(50);
});

describe.each([
  ["survival", (cohort) => cohort],
  ["binary", toBinaryCohort],
])("with a %s outcome", (_, convertCohort) => {
  const drawConverted = (...parameters) => convertCohort(drawStandardizedCohort(...parameters));

  it("gives the prognostic genes the most weight", () => {
    const { coefficients } = tuneElasticNet([drawConverted("signal", 200, 100, 5)], 0.5);
    const genes = createRange(100).sort((a, b) => coefficients[b] - coefficients[a]);
    expect(Math.max(...genes.slice(0, 3))).toBeLessThan(5);
  });

  it("returns a non-empty model without any signal", () => {
    const fits = createRange(4).map((seed) =>
      tuneElasticNet([drawConverted(`null ${seed}`, 40, 60, 0)], 1),
    );
    expect(fits.some(({ penalty, path }) => penalty === path[0].penalty)).toBe(true);
    for (const { coefficients } of fits) expect(coefficients.some(Boolean)).toBe(true);
  });

  it("stays finite with one event, or with a gene that determines the outcome", () => {
    const rare = drawConverted("rare", 20, 30, 0);
    rare.events.fill(0)[3] = 1;
    const separable = drawConverted("separable", 40, 5, 0);
    const gene = getRow(separable.values, 0);
    separable.events = gene.map((value) => Number(value > 0));
    separable.years = separable.years.map((time, i) => 0 * time + Math.exp(-gene[i]));
    for (const cohort of [rare, separable]) {
      const { coefficients, crossFittedRisk } = tuneElasticNet([cohort], 1);
      expect([...coefficients, ...crossFittedRisk[0]].every(Number.isFinite)).toBe(true);
      expect(coefficients.some(Boolean)).toBe(true);
    }
  });

  it("returns zeros without an event, and NaN for a sample without an outcome", () => {
    const cohort = drawConverted("no events", 4, 2, 0);
    cohort.events.fill(0)[1] = NaN;
    const { coefficients, crossFittedRisk } = tuneElasticNet([cohort], 0.5);
    expect([...coefficients]).toEqual([0, 0]);
    expect([...crossFittedRisk[0]]).toEqual([0, NaN, 0, 0]);
  });
});
