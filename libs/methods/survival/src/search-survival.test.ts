import { readFileSync } from "node:fs";
import {
  createMatrixFromRows,
  createRange,
  getRow,
  getRows,
  standardizeRows,
  computeSum,
} from "@metafactor/matrix";
import { createInlineRunner } from "@metafactor/task";
import { describe, expect, it } from "vitest";
import { hasSharedDirectory, resolveSharedPath } from "../../../../tools/test/shared";
import { survivalSettings } from "./settings";
import { survivalSearchTask } from "./tasks";
import { simulateCohort, searchTestModels } from "./test/cohort";
import { computeLaplaceApproximation } from "./test/laplace";

const getInclusionProbabilities = (fit) =>
  fit.covariates.map((covariate) => covariate.inclusionProbability);

it("agrees with an enumeration of every model", () => {
  const data = simulateCohort([0.6, -0.3, 0, 0.2, 0]);
  const fit = searchTestModels(data, { priorSize: 2, iterations: 2000 });
  const rows = getRows(standardizeRows(data.candidates));
  const times = data.years.map((time) => (time * computeSum(data.events)) / computeSum(data.years));
  const expected = createRange(32)
    .map((bits) => {
      const members = createRange(5).filter((j) => bits & (1 << j));
      const { mode, logMarginal } = computeLaplaceApproximation(
        members.map((j) => rows[j]),
        times,
        data.events,
      );
      return { members, mode, logScore: logMarginal + members.length * Math.log(2 / 3) };
    })
    .sort((a, b) => b.logScore - a.logScore);

  expect(fit.models.map((model) => model.covariates)).toEqual(
    expected.map(({ members }) => members),
  );
  fit.models.forEach(({ logScore, shape, intercept, coefficients }, rank) => {
    expect(logScore).toBeCloseTo(expected[rank].logScore, 5);
    expect([shape, intercept, ...coefficients]).toEqual(
      expected[rank].mode.map((x) => expect.closeTo(x, 5)),
    );
  });
  const averageOverModels = (value) =>
    computeSum(expected.map((model) => Math.exp(model.logScore) * value(model))) /
    computeSum(expected.map((model) => Math.exp(model.logScore)));
  fit.covariates.forEach(({ inclusionProbability, coefficient }, j) => {
    expect(inclusionProbability).toBeCloseTo(
      averageOverModels(({ members }) => members.includes(j)),
      5,
    );
    const getCoefficient = ({ members, mode }) =>
      members.includes(j) ? mode[2 + members.indexOf(j)] : 0;
    expect(coefficient).toBeCloseTo(averageOverModels(getCoefficient), 5);
  });
});

it("finds the few true covariates among many, and their effects", () => {
  const fit = searchTestModels(simulateCohort([0.8, -0.6, ...createRange(60).map(() => 0)], 600));
  expect(fit.models[0]).toMatchObject({
    covariates: [0, 1],
    shape: expect.closeTo(1.5, 0.5),
    coefficients: [expect.closeTo(0.8, 0.5), expect.closeTo(-0.6, 0.5)],
  });
  expect(fit.models).toHaveLength(1000);
});

it("does not depend on the unit of time by default", () => {
  const data = simulateCohort([0.5, 0, 0]);
  const [inYears, inDays] = [1, 365].map((unit) =>
    searchTestModels({ ...data, years: data.years.map((time) => time * unit) }),
  );
  expect(getInclusionProbabilities(inDays)).toEqual(
    getInclusionProbabilities(inYears).map((p) => expect.closeTo(p, 8)),
  );
  expect(inDays.medianYears[0] / inYears.medianYears[0]).toBeCloseTo(365, 5);
});

it("gives the same result when run as a task", async () => {
  const data = simulateCohort([0.5, 0, 0, 0.3, 0, 0, 0, 0]);
  const { run, save, load } = createInlineRunner();
  const settings = survivalSettings.parse({ iterations: 300 });
  const { fit } = await run(survivalSearchTask, {
    data: await save(data),
    settings,
    stream: "test",
  });
  expect(await load(fit)).toEqual(searchTestModels(data));
});

describe("degenerate data", () => {
  it("keeps a constant candidate out of every model", () => {
    const data = simulateCohort([0, 0.7]);
    getRow(data.candidates, 0).fill(0.1);
    const fit = searchTestModels(data);
    expect(fit.covariates[0]).toMatchObject({ spread: 0, coefficient: 0, inclusionProbability: 0 });
    expect(fit.models.map((model) => model.covariates)).toEqual([[1], []]);
  });

  it("gives identical candidates equal inclusion probabilities", () => {
    const data = simulateCohort([0.7, 0, 0]);
    getRow(data.candidates, 1).set(getRow(data.candidates, 0));
    const [first, second] = getInclusionProbabilities(searchTestModels(data));
    expect(first).toBeCloseTo(second, 8);
    expect(first).toBeGreaterThan(0.5);
  });

  it("fits the null model when there is no candidate", () => {
    expect(searchTestModels(simulateCohort([])).models).toMatchObject([
      { covariates: [], probability: 1 },
    ]);
  });

  it("replaces a time of zero by half the smallest positive time", () => {
    const data = simulateCohort([0.7]);
    const half = Math.min(...data.years.slice(1)) / 2;
    const [zero, halved] = [0, half].map((time) =>
      searchTestModels({ ...data, years: data.years.with(0, time) }),
    );
    expect(zero).toEqual(halved);
  });

  it.each([
    ["one patient", () => ({ ...simulateCohort([1, 1], 1), events: [1] })],
    ["one event", (data) => ({ ...data, events: data.events.map((_, i) => Number(i === 0)) })],
    ["equal times", (data) => ({ ...data, years: data.years.map(() => 5) })],
    [
      "times of many magnitudes",
      (data) => ({ ...data, years: data.years.map((time) => time ** 9) }),
    ],
    [
      "times determined by a covariate",
      (data) => ({ ...data, years: getRow(data.candidates, 0).map((x) => Math.exp(-x)) }),
    ],
    [
      "more candidates than patients",
      () =>
        simulateCohort(
          createRange(40).map(() => 0.3),
          9,
        ),
    ],
  ])("converges with %s", (_, transform) => {
    for (const timeScale of [undefined, 1, 1e-6, 1e6]) {
      const fit = searchTestModels(transform(simulateCohort([1, 0, 0])), { timeScale });
      expect(computeSum(fit.models.map((model) => model.probability))).toBeCloseTo(1, 10);
      expect(fit.medianYears.every((years) => years > 0 && years < Infinity)).toBe(true);
    }
  });

  it.each([
    [/no events among the 101 patients/, (data) => data.events.fill(0)],
    [/Every follow-up time is zero/, (data) => data.years.fill(0)],
    [/Patient p3 has the time -1/, (data) => (data.years[3] = -1)],
    [/Patient p3 .* status 2/, (data) => (data.events[3] = 2)],
    [/x0 has no finite value for patient p3/, (data) => (data.candidates.values[3] = NaN)],
  ])("rejects invalid input: %s", (message, corrupt) => {
    const data = simulateCohort([1]);
    corrupt(data);
    expect(() => searchTestModels(data)).toThrow(
      expect.objectContaining({ code: "input", message: expect.stringMatching(message) }),
    );
  });
});

describe.skipIf(!hasSharedDirectory)("against SSS on the Miller cohort", () => {
  const readTable = (name) =>
    readFileSync(resolveSharedPath("reference/survival", name), "utf8")
      .trim()
      .split("\n")
      .map((line) => line.split("\t"));

  it("has the same log scores and inclusion probabilities", () => {
    const [header, ...patients] = readTable("patients.tsv");
    const [, years, events, ...rows] = header.map((_, j) => patients.map((row) => Number(row[j])));
    const names = header.slice(3);
    const candidates = createMatrixFromRows(
      names,
      patients.map(([id]) => id),
      rows,
    );
    const fit = searchTestModels({ candidates, years, events }, { iterations: 2000, timeScale: 1 });

    const scores = new Map(
      fit.models.map(({ covariates, logScore }) => [
        covariates.map((j) => names[j]).join(),
        logScore,
      ]),
    );
    const referenceModels = readTable("sss-models.tsv").slice(1);
    // Two stochastic searches differ in a few of the lowest-scoring models that they visit.
    const common = referenceModels.filter(([, members]) => scores.has(members));
    expect(common.slice(0, 100)).toEqual(referenceModels.slice(0, 100));
    expect(common.length).toBeGreaterThan(950);
    for (const [score, members] of common)
      expect(Math.abs(scores.get(members) - score)).toBeLessThan(0.001);

    const probabilities = new Map(readTable("sss-inclusion.tsv"));
    for (const { name, inclusionProbability } of fit.covariates) {
      expect(Math.abs(inclusionProbability - probabilities.get(name))).toBeLessThan(0.02);
    }
  });
});
