import { expect, it } from "vitest";
import { createSafeFileNames } from "./paths";

it("keeps ordinary names, and makes the others safe and distinct", () => {
  const names = ["GSE3494.a", "Zürich 2", "../x", "a/b", "A\\B", "nul", "x".repeat(300)];
  expect(createSafeFileNames(names)).toEqual([
    ...names.slice(0, 2),
    "_._x",
    "a_b",
    "A_B-2",
    "_nul",
    "x".repeat(100),
  ]);
});
