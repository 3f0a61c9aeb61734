import { withArena } from "@metafactor/kernels";
import { getRows, selectColumns } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { createSequence, simulateStudy } from "../test/tumors";
import { screenForDuplicates } from "./screen";

const findPairs = (a, b) => screenForDuplicates(a, b).matches.map(({ samples }) => samples.join());
const createExpectedPairs = (count, first) =>
  createSequence(0, count).map((index) => `a${first + index},b${index}`);

it("finds the shared patients across platforms, and no others", () => {
  expect(
    findPairs(
      simulateStudy("a", createSequence(0, 150)),
      simulateStudy("b", createSequence(130, 200)),
    ),
  ).toEqual(createExpectedPairs(20, 130));
});

it.each([7, 20, 40, 300])(
  "flags no unrelated patients with %i genes, even with the same ids",
  (genes) => {
    const [a, b] = [0, 500].map((first, index) =>
      simulateStudy("ab"[index], createSequence(first, 200), { genes, records: true }),
    );
    expect(findPairs(a, { ...b, ids: a.ids })).toEqual([]);
  },
);

it("finds most patients of a 20-patient study measured twice, and no false pair", () => {
  const actual = findPairs(
    simulateStudy("a", createSequence(0, 20)),
    simulateStudy("b", createSequence(0, 20)),
  );
  expect(createExpectedPairs(20, 0)).toEqual(expect.arrayContaining(actual));
  expect(actual.length).toBeGreaterThan(15);
});

it("finds copied columns among too few genes to correlate", () => {
  const a = simulateStudy("a", createSequence(0, 60), { genes: 7 });
  const expression = selectColumns(a.expression, [3, 9]);
  const samples = expression.columnIds;
  const b = {
    expression,
    samples,
    ids: samples,
    facts: {},
    followUp: new Float64Array(2).fill(NaN),
  };
  expect(screenForDuplicates(a, b).matches).toMatchObject([
    { samples: ["a3", "a3"], evidence: "identical", correlation: null },
    { samples: ["a9", "a9"] },
  ]);
});

it("finds patients by their records when the studies share no genes", () => {
  const settings = { genes: 0, records: true };
  const [a, b] = [
    simulateStudy("a", createSequence(0, 100), settings),
    simulateStudy("b", createSequence(70, 100), settings),
  ];
  expect(findPairs(a, b)).toEqual(createExpectedPairs(30, 70));
});

it("uses clinical records to confirm a correlation that is insufficient alone", () => {
  const findMatches = (records) => {
    const [a, b] = [0, 99].map((first, index) => {
      const simulated = simulateStudy("ab"[index], createSequence(first, 100), {
        genes: 900,
        noise: 1.25,
        records,
      });
      return { ...simulated, followUp: simulated.followUp.fill(NaN) };
    });
    return screenForDuplicates(a, b).matches;
  };
  expect(findMatches(false)).toEqual([]);
  expect(findMatches(true)).toMatchObject([{ samples: ["a99", "b0"], evidence: "both" }]);
});

it("does not flag the tumors of a rare subtype as duplicates", () => {
  const [a, b] = [
    simulateStudy("a", createSequence(0, 300)),
    simulateStudy("b", createSequence(500, 300)),
  ];
  // Forty subtypes are more than the components that are removed.
  for (const { expression } of [a, b]) {
    getRows(expression).forEach((row, gene) => {
      for (let i = 0; i < 200; i++) row[i] += 2 * Math.sin((1 + (i % 40)) * gene * gene);
    });
  }
  expect(findPairs(a, b)).toEqual([]);
});

it("finds two arrays of one tumour within a study, once", () => {
  const a = simulateStudy("a", [...createSequence(0, 80), 7]);
  expect(findPairs(a, a)).toEqual(["a7,a80"]);
});

it("never allocates the full correlation matrix", () => {
  const [a, b] = [0, 3290].map((first, index) =>
    simulateStudy("ab"[index], createSequence(first, 3300), { genes: 120, noise: 0.3 }),
  );
  // An arena this large is discarded, which resets any growth from other tests.
  withArena((arena) => arena.allocateBytes(2 ** 28));
  expect(findPairs(a, b)).toEqual(createExpectedPairs(10, 3290));
  expect(withArena(({ size }) => size)).toBeLessThan((3300 * 3300 * 4) / 4);
});
