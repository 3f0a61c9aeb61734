import { expect, it } from "vitest";
import {
  computeCholesky,
  invertCholesky,
  invertLowerTriangular,
  computeLogDeterminant,
  solveCholesky,
} from "./cholesky";

const toCloseMatchers = (values) => values.map((value) => expect.closeTo(value, 12));

it("factors, solves and inverts", () => {
  const lower = Float64Array.of(4, NaN, NaN, 2, 10, NaN, -2, 2, 3);
  expect(computeCholesky(lower, 3)).toBe(true);
  expect([...lower]).toEqual([2, NaN, NaN, 1, 3, NaN, -1, 1, 1]);
  expect(computeLogDeterminant(lower, 3)).toBeCloseTo(Math.log(36), 12);

  const vector = Float64Array.of(2, 28, 11);
  solveCholesky(lower, 3, vector);
  expect([...vector]).toEqual(toCloseMatchers([1, 2, 3]));
  expect([...invertLowerTriangular(lower, 3)].map((x) => 6 * x)).toEqual(
    toCloseMatchers([3, 0, 0, -1, 2, 0, 4, -2, 6]),
  );
  expect([...invertCholesky(lower, 3)].map((x) => 18 * x)).toEqual(
    toCloseMatchers([13, -5, 12, -5, 4, -6, 12, -6, 18]),
  );
});

it("returns false for a matrix that is not positive definite", () => {
  expect(computeCholesky(Float64Array.of(1, 2, 2, 1), 2)).toBe(false);
  expect(computeCholesky(Float64Array.of(NaN), 1)).toBe(false);
});
