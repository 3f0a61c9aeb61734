import * as fc from "fast-check";
import { expect, it } from "vitest";
import { selectTopCandidates, allocateGenes } from "./candidate-genes";

it("matches a full sort, with ties and excluded rows", async () => {
  const entries = fc.array(fc.tuple(fc.nat(8), fc.boolean()), { maxLength: 80, size: "max" });
  const property = fc.property(entries, fc.integer({ min: 1, max: 12 }), (candidates, count) => {
    const rows = candidates.map((_, index) => 3 * index);
    const merits = candidates.map(([score]) => score);
    const excluded = new Set(rows.filter((_, index) => candidates[index][1]));
    const expected = rows.filter((row) => !excluded.has(row));
    expected.sort((a, b) => merits[b / 3] - merits[a / 3]);
    expect(selectTopCandidates({ rows, merits }, count, excluded)).toEqual(
      expected.slice(0, count),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

it("allocates each gene to the factor with the fewest genes, without duplicates", () => {
  const large = { rows: [1, 2, 3, 4, 5], merits: [5, 9, 8, 7, 6] };
  const small = { rows: [2, 6, 7], merits: [3, 2, 1] };
  const excluded = new Set([7]);
  expect(allocateGenes([large, small], [4, 0], excluded, 4)).toEqual([2, 6, 3, 4]);
  expect(allocateGenes([large, small], [6, 2], excluded, 4)).toEqual([5, 1]);
});
