import { createMatrixFromRows } from "@metafactor/matrix";
import { expect, test } from "vitest";
import { formatRecoveredCount, matchFactors } from "./agreement";

const createScores = (rows) =>
  createMatrixFromRows(Object.keys(rows), ["a", "b", "c", "d"], Object.values(rows));

test("matches a factor regardless of sign, scale or order, and never matches a constant", () => {
  const planted = createScores({ trend: [1, 2, 3, 4], bump: [0, 1, 1, 0] });
  const fitted = createScores({ flat: [1, 1, 1, 1], zigzag: [0, 1, 0, 1], falling: [8, 6, 4, 2] });
  const matches = matchFactors(planted, fitted);
  expect(matches).toMatchObject([
    { nearest: "falling", isRecovered: true },
    { isRecovered: false },
  ]);
  expect(formatRecoveredCount(matches)).toBe("1 of 2");
});
