import { fitCoxModel, fitLogisticModel, fitStratifiedModel } from "@metafactor/evaluation";
import { computeCorrelation, createRange } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { expect, it } from "vitest";
import { fitCovariateModel } from "./fit";
import { estimateCorrelation } from "./gaussian";
import { predictCovariateModel } from "./predict";

/** `grade` has a correlation of 0.6 with the score. The log hazard is 0.4 × grade + 0.3 × score + 0.5 × male. */
function drawCohort(name, count, { baseline = 1, absent = [], missingFraction = 0 } = {}) {
  const random = new RandomGenerator(name);
  const samples = createRange(count).map((index) => `${name}${index}`);
  const score = Float64Array.from(samples, () => random.drawNormal());
  const grade = Array.from(score, (value) => 0.6 * value + 0.8 * random.drawNormal());
  const sex = samples.map(() => (random.drawUniform() < 0.4 ? "male" : "female"));
  const years = score.map((value, i) => {
    const hazard = baseline * Math.exp(0.4 * grade[i] + 0.3 * value + 0.5 * (sex[i] === "male"));
    return -Math.log(random.drawUniform()) / hazard;
  });
  const columns = Object.entries({ grade, sex })
    .filter(([name]) => !absent.includes(name))
    .map(([name, values]) => ({
      name,
      values: values.map((x) => (random.drawUniform() < missingFraction ? null : x)),
    }));
  return {
    samples,
    score,
    years,
    events: new Uint8Array(count).fill(1),
    covariates: { samples, columns },
  };
}

const cohorts = [
  drawCohort("a", 800, { missingFraction: 0.2 }),
  drawCohort("b", 800, { baseline: 5, absent: ["grade"] }),
  drawCohort("c", 800, { baseline: 0.2, absent: ["sex"] }),
];
const { model, crossFittedRisk } = fitCovariateModel(cohorts);

it("recovers the coefficients from studies that lack covariates and differ in baseline hazard", () => {
  expect(model.terms).toMatchObject([
    { covariate: "grade", studyCount: 2 },
    { covariate: "sex", level: "male", referenceLevel: "female", studyCount: 2 },
    { studyCount: 3 },
  ]);
  [0.4, 0.5, 0.3].forEach((expected, k) =>
    expect(Math.abs(model.terms[k].coefficient - expected)).toBeLessThan(0.08),
  );
  expect(
    computeCorrelation(crossFittedRisk[0], predictCovariateModel(model, cohorts[0])),
  ).toBeGreaterThan(0.98);
});

it("gives the score its marginal weight in a cohort without covariates", () => {
  const [low, high] = predictCovariateModel(model, {
    samples: ["x", "y"],
    score: Float64Array.of(0, 1),
  });
  expect(high - low).toBeCloseTo(0.3 + 0.4 * 0.6, 1);
});

it("scores a single sample independently of the others, and nothing without any term", () => {
  const [cohort] = cohorts;
  const patient = cohort.covariates.columns[0].values.indexOf(null);
  const singleSample = {
    ...cohort,
    samples: [cohort.samples[patient]],
    score: cohort.score.slice(patient, patient + 1),
  };
  expect(predictCovariateModel(model, singleSample)[0]).toBeCloseTo(
    predictCovariateModel(model, cohort, true)[patient],
    12,
  );
  expect([...predictCovariateModel(model, { samples: ["x"] })]).toEqual([NaN]);
});

it("does not reverse a score that is anticorrelated with the outcome", () => {
  const cohort = drawCohort("d", 200);
  const { terms } = fitCovariateModel([{ ...cohort, score: cohort.score.map((x) => -x) }]).model;
  expect(terms.at(-1).coefficient).toBe(0);
  const withoutScore = fitCovariateModel([{ ...cohort, score: undefined }]).model;
  expect(terms[0].coefficient).toBeCloseTo(withoutScore.terms[0].coefficient, 10);
});

it("estimates a correlation from values that are missing at random", () => {
  const { score, covariates } = drawCohort("e", 3000);
  const rows = covariates.columns[0].values.map((grade, i) =>
    Float64Array.of(score[i], score[i] > 0.5 ? NaN : grade),
  );
  expect(estimateCorrelation(rows, 2)[1]).toBeCloseTo(0.6, 1);
});

it("estimates the correlations of many variables with many patterns of missing values", () => {
  const random = new RandomGenerator("patterns");
  const rows = createRange(2000).map(() => {
    const shared = random.drawNormal();
    return new Float64Array(5).map(() =>
      random.drawUniform() < 0.15 ? NaN : (shared + random.drawNormal()) / Math.SQRT2,
    );
  });
  expect([...estimateCorrelation(rows, 5)]).toEqual(
    createRange(25).map((index) => expect.closeTo(index % 6 === 0 ? 1 : 0.5, 1)),
  );
});

it("matches the Cox and logistic models in one stratum under a flat prior", () => {
  const { score, years, events } = drawCohort("f", 100);
  const rows = Array.from(score, (value) => Float64Array.of(value));
  const binary = { years: years.map(() => NaN), events: years.map((time) => Number(time < 0.5)) };
  for (const [outcomes, fitModel] of [
    [{ years, events }, fitCoxModel],
    [binary, fitLogisticModel],
  ]) {
    const [actual] = fitStratifiedModel([{ rows, outcomes }], [1e-9]);
    const [expected] = fitModel([score], outcomes).coefficients;
    expect(actual).toEqual({
      value: expect.closeTo(expected.value, 6),
      standardError: expect.closeTo(expected.standardError, 6),
    });
  }
});
