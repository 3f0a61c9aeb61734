import {
  getColumn,
  computeCorrelation,
  computeMean,
  getRow,
  selectRows,
  computeSum,
} from "@metafactor/matrix";
import { expect, it } from "vitest";
import { computePairwiseInclusion, computeRiskScores, computeSurvivalCurve } from "./prediction";
import { simulateCohort, searchTestModels } from "./test/cohort";

const data = simulateCohort([0.8, -0.3, 0.2], 400);
const fit = searchTestModels(data);

it("gives higher risk scores to patients with shorter survival, matching rows by name", () => {
  const risk = computeRiskScores(fit.covariates, data.candidates);
  expect(computeMean(risk)).toBeCloseTo(0, 10);
  expect(computeCorrelation(risk, fit.medianYears.map(Math.log))).toBeLessThan(-0.999);
  expect(computeCorrelation(risk, getRow(data.candidates, 0))).toBeGreaterThan(0.8);
  expect(computeRiskScores(fit.covariates, selectRows(data.candidates, [2, 0, 1]))).toEqual(risk);
});

it("treats a missing covariate as equal to its mean", () => {
  const centred = selectRows(data.candidates, [0, 1, 2]);
  getRow(centred, 2).fill(fit.covariates[2].centre);
  expect(computeRiskScores(fit.covariates, selectRows(data.candidates, [0, 1]))).toEqual(
    computeRiskScores(fit.covariates, centred),
  );
});

it("recovers the true survival curve", () => {
  const years = [0, 2, 5, 10];
  const curve = computeSurvivalCurve(fit, [13, 10, 10], years);
  expect(curve).toEqual(
    years.map((time) => expect.closeTo(Math.exp(-((time / 8) ** 1.5) * Math.exp(0.8)), 1)),
  );
});

it("gives each patient the median time at which their survival curve is 0.5", () => {
  fit.medianYears.forEach((years, patient) => {
    expect(computeSurvivalCurve(fit, getColumn(data.candidates, patient), [years])[0]).toBeCloseTo(
      0.5,
      8,
    );
  });
});

it("sums the probabilities of the models that include both covariates", () => {
  const both = computeSum(
    fit.models.map(({ covariates, probability }) =>
      covariates.includes(1) && covariates.includes(2) ? probability : 0,
    ),
  );
  const [, first, second] = fit.covariates.map((covariate) => covariate.inclusionProbability);
  expect([...computePairwiseInclusion(fit, ["x2", "x1"]).values]).toEqual(
    [second, both, both, first].map((p) => expect.closeTo(p, 12)),
  );
});
