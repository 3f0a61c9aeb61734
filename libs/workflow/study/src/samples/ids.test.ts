import { expect, it } from "vitest";
import { matchIds } from "./ids";

it("matches ids that R or a spreadsheet has reformatted", () => {
  expect(matchIds(["X1A2", "TCGA.A1", "abc", "007", "z"], ["7", "ABC", "TCGA-A1", "1A2"])).toEqual([
    3, 2, 1, 0, -1,
  ]);
});

it("does not match ambiguous ids", () => {
  expect(matchIds(["a.1", "ER+"], ["a-1", "a+1", "ER-"])).toEqual([-1, -1]);
  expect(matchIds(["a", "A"], ["A"])).toEqual([-1, 0]);
});
