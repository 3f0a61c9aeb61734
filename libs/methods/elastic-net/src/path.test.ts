import { computeDotProduct, computeSum, createRange, getColumn, getRows } from "@metafactor/matrix";
import { describe, expect, it } from "vitest";
import { fitPaths } from "./path";
import {
  computeMaxAbsDifference,
  drawStandardizedCohort,
  reference,
  referenceCohorts,
  toBinaryCohort,
} from "./test/cohorts";

const tolerance = 1e-13;

describe.each(reference.fits)("with alpha $alpha", ({ alpha, cox, logistic }) => {
  it.each([
    ["stratified Cox regression with ties", referenceCohorts, cox],
    ["logistic regression with study intercepts", referenceCohorts.map(toBinaryCohort), logistic],
  ])("matches glmnet's %s", (_, cohorts, expected) => {
    const path = fitPaths(cohorts, { penalties: reference.penalties, alpha, tolerance });
    path.forEach(([{ coefficients }], step) => {
      expect(computeMaxAbsDifference(coefficients, expected[step])).toBeLessThan(1e-5);
      expect(Array.from(coefficients, Boolean)).toEqual(expected[step].map(Boolean));
    });
  });
});

it("fits a fold as if its held-out patients had no outcome, whatever each study's outcome type", () => {
  const cohorts = referenceCohorts.with(0, toBinaryCohort(referenceCohorts[0]));
  const options = { penalties: [0.02], alpha: 0.5, tolerance };
  const [[full, actual]] = fitPaths(cohorts, { ...options, heldOutFolds: [undefined, 2] });
  const training = cohorts.map((cohort) => ({
    ...cohort,
    events: cohort.events.map((event, i) => (cohort.folds[i] === 2 ? NaN : event)),
  }));
  const [[expected]] = fitPaths(training, options);
  expect(computeMaxAbsDifference(actual.coefficients, expected.coefficients)).toBeLessThan(1e-5);
  expect(computeMaxAbsDifference(actual.coefficients, full.coefficients)).toBeGreaterThan(0.01);
});

/** The gradient of the mean log partial likelihood, in f64 and from its definition. */
function computeCoxGradient({ values, years, events }, coefficients) {
  const patients = createRange(years.length);
  const risks = patients.map((i) =>
    Math.exp(computeDotProduct(getColumn(values, i), coefficients)),
  );
  const hazards = patients.map(
    (i) => events[i] / computeSum(risks.filter((_, j) => years[j] >= years[i])),
  );
  const residuals = patients.map(
    (i) => events[i] - risks[i] * computeSum(hazards.filter((_, j) => years[j] <= years[i])),
  );
  return getRows(values).map((row) => computeDotProduct(row, residuals) / years.length);
}

it.each([
  ["along a path", createRange(30).map((step) => 0.4 * 0.87 ** step)],
  ["from a cold start", [0.007]],
])("meets the optimality conditions in f64 with more genes than patients, %s", (_, penalties) => {
  const cohort = drawStandardizedCohort("wide", 61, 300, 40);
  fitPaths([cohort], { penalties, alpha: 1, tolerance }).forEach(([{ coefficients }], step) => {
    const violations = computeCoxGradient(cohort, coefficients).map((slope, gene) =>
      coefficients[gene] === 0
        ? Math.abs(slope) - penalties[step]
        : Math.abs(slope - Math.sign(coefficients[gene]) * penalties[step]),
    );
    expect(Math.max(...violations)).toBeLessThan(1e-5);
  });
});
