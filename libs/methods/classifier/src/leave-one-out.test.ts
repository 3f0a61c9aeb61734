import { withArena } from "@metafactor/kernels";
import { createRange, getRow, computeSum } from "@metafactor/matrix";
import { describe, expect, it } from "vitest";
import { GeneFolds } from "./gene-folds";
import { runLeaveOneOut } from "./leave-one-out";
import { GroupedLogistic } from "./logistic";
import {
  createCohort,
  drawCohort,
  computeMaxAbsDifference,
  reference,
  referenceCohorts,
} from "./test/cohorts";

describe.each([
  ["study", reference.byStudy],
  ["common", reference.common],
])("with %s intercepts, like glm", (intercepts, expected) => {
  const { fits, rankings, significantFolds } = runLeaveOneOut(referenceCohorts, 12, intercepts);

  it("fits each gene", () => {
    expect(
      computeMaxAbsDifference(
        fits.map(({ slope }) => slope),
        expected.slopes,
      ),
    ).toBeLessThan(1e-6);
    expect(
      computeMaxAbsDifference(
        fits.map(({ statistic }) => statistic),
        expected.statistics,
      ),
    ).toBeLessThan(1e-9);
  });

  it("ranks the genes of each fold, and sums its index", () => {
    expect(rankings.map(({ genes }) => [...genes])).toEqual(expected.rankings);
    const indices = rankings.map(({ terms }) => computeSum(terms.subarray(0, 5)));
    expect(computeMaxAbsDifference(indices, expected.indices)).toBeLessThan(1e-5);
    expect([...significantFolds]).toEqual(expected.significantFolds);
  });
});

it.each([
  ["normal", (x) => x],
  ["mostly zero", (x) => Math.tanh((x / 2.5) ** 7)],
  ["heavy-tailed", (x) => x ** 5],
])("matches direct refits with the Taylor series, for %s genes", (name, shape) => {
  for (const sizes of [[12, 9], [30, 61, 45], [600]]) {
    const { values, poor } = drawCohort(name, computeSum(sizes), 12, 6, shape);
    const members = sizes.map((size, index) =>
      createRange(size).map((i) => i + computeSum(sizes.slice(0, index))),
    );
    withArena((arena) => {
      const model = new GroupedLogistic(arena, members, poor);
      const folds = new GeneFolds(model, poor.length);
      for (const gene of createRange(12)) {
        model.load(getRow(values, gene));
        folds.solve(getRow(values, gene), model.fit());
        const refitted = model.groups.flatMap((group) =>
          createRange(group.count).map((i) => model.fitWithout(group, [i]).slope),
        );
        const slopes = model.members.flat().map((sample) => folds.slopes[sample] * model.range);
        expect(computeMaxAbsDifference(slopes, refitted)).toBeLessThan(1e-4);
      }
    });
  }
});

it("gives a sample the same index whatever its own outcome", () => {
  const cohorts = ["a", "b"].map((name) => drawCohort(name, 40, 30, 10));
  const computeLeftOutIndex = (sample) =>
    computeSum(runLeaveOneOut(cohorts, 10, "study").rankings[sample].terms);
  for (const sample of [0, 7, 39]) {
    const before = computeLeftOutIndex(sample);
    cohorts[0].poor[sample] = 1 - cohorts[0].poor[sample];
    expect(computeLeftOutIndex(sample)).toBeCloseTo(before, 5);
  }
});

it("leaves a patient's samples out together", () => {
  const cohorts = ["a", "b"].map((name) => drawCohort(name, 40, 30, 10));
  const patientSamples = [39, 2, 37];
  const pooled = runLeaveOneOut(
    [cohorts[0], { ...cohorts[1], repeats: [patientSamples] }],
    10,
    "study",
  );
  for (const sample of patientSamples) cohorts[1].poor[sample] = NaN;
  const without = runLeaveOneOut(cohorts, 10, "study");
  for (const sample of patientSamples.map((offset) => 40 + offset)) {
    expect(
      computeMaxAbsDifference(pooled.rankings[sample].terms, without.rankings[sample].terms),
    ).toBeLessThan(1e-6);
  }
});

describe("degenerate data", () => {
  const events = createRange(20).map((i) => Number(i < 8));
  const rows = [
    events.map((_, i) => Math.sin(i)),
    events.map((event, i) => event + 0.01 * Math.cos(i)),
    events.map(() => 0.1),
    events.map((_, i) => Number(i === 0)),
  ];
  const years = events.map(() => 5);
  const cohort = createCohort(rows, years, events);
  const { fits, order, rankings } = runLeaveOneOut([cohort], 4, "study");

  it("ranks a separating gene first, with a finite weight", () => {
    expect(order[0]).toBe(1);
    expect(fits[1].slope).toBeGreaterThan(10);
    expect(fits[1].slope).toBeLessThan(20);
    expect(rankings.every(({ terms }) => terms.every(Number.isFinite))).toBe(true);
  });

  it("gives zero weight to a constant gene, and to one that varies only in the left-out sample", () => {
    expect(fits[2]).toEqual({ slope: 0, statistic: 0 });
    expect(rankings[0].terms[rankings[0].genes.indexOf(3)]).toBe(0);
  });

  it("ignores a study with only one outcome class, including within a fold", () => {
    const createWithEvents = (count) =>
      createCohort(
        rows,
        years,
        events.map((_, i) => Number(i < count)),
      );
    const withNoEvents = runLeaveOneOut([cohort, createWithEvents(0)], 4, "study");
    expect(withNoEvents.fits).toEqual(fits);
    const withOneEvent = runLeaveOneOut([cohort, createWithEvents(1)], 4, "study");
    expect(
      computeMaxAbsDifference(withOneEvent.rankings[20].terms, withNoEvents.rankings[20].terms),
    ).toBeLessThan(1e-6);
  });
});
