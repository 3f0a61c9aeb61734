import { createMatrixFromRows, createRange } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { joinGenes, parseSymbols } from "./gene-join";

const probes = [
  ["p1", "A", [1, 2, 3]],
  ["p2", "A", [1, 5, NaN]],
  ["p3", "DDR1 /// MIR4640", [1, 2, 4]],
  ["p4", "---", [1, 2, 5]],
  ["p6", "B", [0, 2, 6]],
  ["p5", "C", [-0, 2, 6]],
  ["p7", "ENSG00000141510.16", [1, 2, 7]],
  ["p8", "D /// D", [1, 2, 8]],
];

function joinProbes(rows, joinBy) {
  const matrix = createMatrixFromRows(
    rows.map(([id]) => id),
    [..."xyz"],
    rows.map((row) => row[2]),
  );
  const genes = rows.map((row) => parseSymbols(row[1]));
  const { kept, dropped } = joinGenes(matrix, createRange(rows.length), genes, joinBy);
  return Object.fromEntries([
    ...kept.map(({ row, key, symbol }) => [rows[row][0], `${key} (${symbol})`]),
    ...dropped.map(({ row, reason }) => [rows[row][0], reason]),
  ]);
}

it("keeps the most variable probe of each gene, and no ambiguous one", () => {
  expect(joinProbes(probes, "symbol")).toEqual({
    p1: "less variable",
    p2: "A (A)",
    p3: "ambiguous",
    p4: "no symbol",
    p5: "identical",
    p6: "identical",
    p7: "ENSG00000141510 (ENSG00000141510)",
    p8: "D (D)",
  });
});

it("keeps every probe when joining by feature, but identical ones once", () => {
  expect(joinProbes(probes, "feature")).toMatchObject({
    p1: "p1 (A)",
    p3: "p3 (null)",
    p5: "p5 (null)",
    p6: "identical",
  });
});

it.each(["symbol", "feature"])("does not depend on the order of rows, by %s", (joinBy) => {
  const tied = [...probes, ["p9", "D", [8, 2, 1]]];
  expect(joinProbes(tied.toReversed(), joinBy)).toEqual(joinProbes(tied, joinBy));
});
