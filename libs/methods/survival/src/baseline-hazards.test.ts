import {
  computeMedian,
  createRange,
  getRow,
  getRows,
  standardizeRows,
  computeSum,
} from "@metafactor/matrix";
import { expect, it } from "vitest";
import { simulateCohort, searchTestModels } from "./test/cohort";
import { computeLaplaceApproximation } from "./test/laplace";

/** Three interleaved studies, whose times have different units and shapes. */
function simulatePooledCohort(effects, patients) {
  const data = simulateCohort(effects, patients);
  const studies = createRange(patients).map((i) => i % 3);
  const years = data.years.map((time, i) => [time, 30 * time, time ** 1.3][studies[i]]);
  return { ...data, years, studies };
}

it("agrees with an enumeration of every model, with a baseline for each study", () => {
  const data = simulatePooledCohort([0.6, -0.3, 0, 0.2], 75);
  const { years, events, studies } = data;
  const fit = searchTestModels(data, { priorSize: 1 });
  const sumByStudy = (values, study) => computeSum(values.filter((_, i) => studies[i] === study));
  const times = years.map(
    (time, i) => (time * sumByStudy(events, studies[i])) / sumByStudy(years, studies[i]),
  );
  const rows = getRows(standardizeRows(data.candidates));
  const expected = createRange(16)
    .map((bits) => {
      const members = createRange(4).filter((j) => bits & (1 << j));
      const { mode, logMarginal } = computeLaplaceApproximation(
        members.map((j) => rows[j]),
        times,
        events,
        studies,
      );
      return { members, mode, logScore: logMarginal + members.length * Math.log(1 / 3) };
    })
    .sort((a, b) => b.logScore - a.logScore);

  expect(fit.models.map((model) => model.covariates)).toEqual(
    expected.map(({ members }) => members),
  );
  fit.models.forEach((model, rank) => {
    expect(model.logScore).toBeCloseTo(expected[rank].logScore, 5);
    const baselines = [model, ...model.otherBaselines].flatMap((baseline) => [
      baseline.shape,
      baseline.intercept,
    ]);
    expect([...baselines, ...model.coefficients]).toEqual(
      expected[rank].mode.map((x) => expect.closeTo(x, 5)),
    );
  });
});

it("does not select a covariate that only distinguishes the studies", () => {
  const data = simulatePooledCohort([0.6, 0], 300);
  const marker = getRow(data.candidates, 1);
  data.studies.forEach((study, i) => (marker[i] += 10 * Number(study === 1)));
  const fit = searchTestModels(data, { priorSize: 0.5 });
  const unstratified = searchTestModels({ ...data, studies: undefined }, { priorSize: 0.5 });
  expect(unstratified.covariates[1].inclusionProbability).toBeGreaterThan(0.99);
  expect(fit.covariates[1].inclusionProbability).toBeLessThan(0.5);
  expect(fit.covariates[0].coefficient).toBeCloseTo(0.6, 0.5);
  const getMedianYears = (study) =>
    computeMedian(fit.medianYears.filter((_, i) => data.studies[i] === study));
  expect(getMedianYears(1) / getMedianYears(0) / 30).toBeCloseTo(1, 0);
});

it("rejects a study without events", () => {
  const data = simulatePooledCohort([0.6], 30);
  const events = data.events.map((event, i) => (data.studies[i] === 2 ? 0 : event));
  expect(() => searchTestModels({ ...data, events })).toThrow(/no events among the 10 patients/);
});
