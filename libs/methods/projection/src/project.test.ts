import { computeCorrelation, createRange, getRow, selectRows } from "@metafactor/matrix";
import { describe, expect, it } from "vitest";
import { projectSamples, getLowCoverageWarnings } from "./project";
import { simulateCohort, createTrainedModel } from "./test/cohort";

describe("projectSamples", () => {
  const model = createTrainedModel();
  const { expression, scores: truth } = simulateCohort(300, "new");

  it.each([null, { mass: 50, clusters: 100 }])(
    "recovers the factors of a new cohort",
    (process) => {
      const { scores, coverage } = projectSamples(createTrainedModel(process), expression);
      expect(scores.rowIds).toEqual(["F1", "F2", "s"]);
      expect(computeCorrelation(getRow(scores, 0), getRow(truth, 0))).toBeGreaterThan(0.97);
      expect(computeCorrelation(getRow(scores, 1), getRow(truth, 1))).toBeGreaterThan(0.93);
      expect(coverage.map((item) => item.coverage)).toEqual([1, 1, 1]);
    },
  );

  it("does not depend on the platform's offset and gain, or on the order of rows", () => {
    const other = selectRows(expression, createRange(36).reverse());
    other.values = other.values.map((value) => 3 * value - 20);
    const [expected, actual] = [expression, other].map(
      (x) => projectSamples(model, x).scores.values,
    );
    actual.forEach((value, index) => expect(value).toBeCloseTo(expected[index], 10));
  });

  it("bases coverage on information, and withholds scores that the genes cannot determine", () => {
    const projection = projectSamples(model, selectRows(expression, createRange(10)));
    const [first, second, signature] = projection.coverage;
    expect(first.coverage).toBeGreaterThan(0.8);
    expect(signature.withheld).toBe(false);
    expect(second).toMatchObject({ coverage: 0, withheld: true });
    expect([...getRow(projection.scores, 1)].every(Number.isNaN)).toBe(true);
    expect(getLowCoverageWarnings(projection)[0]).toContain("F2 (0%)");
  });

  it("withholds every score when under 10 genes are present", () => {
    const { scores, coverage } = projectSamples(model, selectRows(expression, createRange(9)));
    expect(coverage.map((score) => score.coverage)).toEqual([0, 0, 0]);
    expect(scores.values.every(Number.isNaN)).toBe(true);
  });

  it("lowers the coverage of a module that is not co-expressed in the new cohort", () => {
    const unrelated = selectRows(expression, createRange(36));
    for (const gene of createRange(30))
      getRow(unrelated, gene).set(getRow(simulateCohort(300, `noise ${gene}`).expression, 0));
    const subset = createRange(36).slice(20);
    const partial = projectSamples(model, selectRows(unrelated, subset));
    // 10 of 30 independent genes have r² 1/3 with the sum of all.
    expect(Math.abs(partial.coverage[0].coverage - 1 / 3)).toBeLessThan(0.1);
    expect(partial.coverage[1].coverage).toBeGreaterThan(0.9);
  });

  it("treats a constant gene as absent", () => {
    const withConstantGenes = selectRows(expression, createRange(36));
    for (let gene = 30; gene < 36; gene++) getRow(withConstantGenes, gene).fill(7.1);
    expect(projectSamples(model, withConstantGenes).coverage[1].withheld).toBe(true);
  });

  it("rejects fewer than 20 samples, except for display", () => {
    const smallCohort = simulateCohort(19).expression;
    expect(() => projectSamples(model, smallCohort)).toThrow(/at least 20 samples/);
    const { scores } = projectSamples(model, smallCohort, { forDisplay: true });
    expect(scores.values.every(Number.isFinite)).toBe(true);
  });
});
