import { createMatrixFromRows } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { screenRows } from "./screen";

it("filters each row by its observed values, with inclusive thresholds", () => {
  const rows = [
    [6, 7, 8, 9, NaN],
    [6, 7, 8, NaN, NaN],
    [7, 7, 7, 7, NaN],
    [1, 2, 3, 9, 9],
    [6, 6.1, 6, 6, 6],
    [7.7, 7.7, 7.7, 7.7, 8.2],
  ];
  const matrix = createMatrixFromRows([..."abcdef"], [..."12345"], rows);
  expect(screenRows(matrix, { minMedian: 5.5, minRange: 0.5 })).toEqual([
    undefined,
    "gaps",
    "constant",
    "filtered",
    "filtered",
    undefined,
  ]);
});
