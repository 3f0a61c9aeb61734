import { computeMean, createRange, getRow, selectColumns, selectRows } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { describe, expect, it } from "vitest";
import { forestModelSchema, scoreForest } from "./model";
import {
  computeHeldOutC,
  drawCohort,
  REFERENCE_SETTINGS,
  referenceProblems,
} from "./test/simulations";
import { fitForest, trainForest } from "./train";

/** The held-out C of ranger 0.18.0, from `npm run bench -- forest`. */
const RANGER_CONCORDANCES = {
  "survival, linear": 0.7178,
  "survival, non-linear": 0.7141,
  "binary, linear": 0.7128,
  "binary, non-linear": 0.6904,
};

const fitSmallForest = (cohorts) =>
  fitForest(cohorts, { ...REFERENCE_SETTINGS, treeCount: 50 }, new RandomGenerator("1"));

describe("fitForest", () => {
  it.each(referenceProblems)("matches ranger's held-out C: $name", ({ name, drawCohorts }) => {
    const { training, test } = drawCohorts();
    const model = fitForest([training], REFERENCE_SETTINGS, new RandomGenerator("forest"));
    const value = computeHeldOutC(scoreForest(model, test.values).risk, test);
    expect(Math.abs(value - RANGER_CONCORDANCES[name])).toBeLessThan(0.01);
  });

  it("ignores each study's baseline hazard", () => {
    const [expected, actual] = [1, 20].map((timeScale) =>
      fitSmallForest([
        drawCohort("a", 60, { signal: "linear" }),
        drawCohort("b", 60, { signal: "linear", timeScale }),
      ]),
    );
    expect(actual).toEqual(expected);
  });

  it("does not learn a study's event rate from a gene that identifies the study", () => {
    const cohorts = [0.1, 0.9].map((rate, study) => {
      const cohort = drawCohort(`${study}`, 200, { signal: "none", isBinary: true });
      const random = new RandomGenerator(`${rate}`);
      if (study === 0) getRow(cohort.values, 0).fill(0);
      return { ...cohort, events: cohort.events.map(() => Number(random.drawUniform() < rate)) };
    });
    const model = fitSmallForest(cohorts);
    for (const { values } of cohorts)
      expect(Math.abs(computeMean(scoreForest(model, values).risk))).toBeLessThan(0.03);
  });

  it("pools a binary outcome with survival, and signs the leading genes' weights", () => {
    const model = fitSmallForest(
      [false, true].map((isBinary) =>
        drawCohort(`${isBinary}`, 200, { signal: "linear", isBinary }),
      ),
    );
    const test = drawCohort("test", 400, { signal: "linear" });
    expect(computeHeldOutC(scoreForest(model, test.values).risk, test)).toBeGreaterThan(0.66);
    expect(model.weights[0]).toBe(Math.max(...model.weights));
    expect(model.weights[1]).toBe(Math.min(...model.weights));
  });
});

describe("trainForest", () => {
  it("does not depend on the order of genes or samples, even with tied times", () => {
    const cohort = drawCohort("a", 50, { signal: "linear" });
    cohort.years = cohort.years.map((time) => Math.ceil(4 * time));
    const reversed = {
      values: selectRows(
        selectColumns(cohort.values, createRange(50).reverse()),
        createRange(20).reverse(),
      ),
      years: cohort.years.toReversed(),
      events: cohort.events.toReversed(),
    };
    const [expected, actual] = [cohort, reversed].map((input) => trainForest([input], "1"));
    expect(actual.model).toEqual(expected.model);
    expect(actual.crossFittedRisk[0].toReversed()).toEqual(expected.crossFittedRisk[0]);
  });

  it.each([1, 3])("cross-fits honestly after screening noise in %i studies", (studyCount) => {
    const cohorts = createRange(studyCount).map((study) =>
      drawCohort(`${study}`, 84 / studyCount, { signal: "none", geneCount: 3000 }),
    );
    const { model, crossFittedRisk } = trainForest(cohorts, "1");
    const values = cohorts.map((cohort, study) => computeHeldOutC(crossFittedRisk[study], cohort));
    expect(model.genes).toHaveLength(500);
    expect(Math.abs(computeMean(values) - 0.5)).toBeLessThan(0.12);
  });

  it("cross-fits a binary outcome, some of whose values are unknown", () => {
    const cohort = drawCohort("a", 200, { signal: "linear", isBinary: true });
    const events = cohort.events.map((event, i) => (i % 5 === 0 ? NaN : event));
    const { crossFittedRisk } = trainForest([{ ...cohort, events }], "1");
    expect(computeHeldOutC(crossFittedRisk[0], cohort)).toBeGreaterThan(0.62);
  });

  it("gives a valid model and equal scores if no patient has an event", () => {
    const cohort = drawCohort("a", 20, { signal: "none" });
    const { model } = trainForest([{ ...cohort, events: new Float64Array(20) }], "1");
    expect(scoreForest(forestModelSchema.parse(model), cohort.values)).toEqual({
      risk: new Float64Array(20),
      coverage: 0,
    });
  });
});
