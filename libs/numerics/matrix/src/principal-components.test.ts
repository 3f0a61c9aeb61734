import { expect, it } from "vitest";
import { createMatrixFromRows, getRow, selectRows, stackRows } from "./matrix";
import { computePrincipalComponents } from "./principal-components";
import { computeCorrelation, computeDotProduct, createRange } from "./statistics";

const computeValue = (i, j) => ((i * i * 7 + j * j * 13 + i * j * 5) % 101) / 10 + i / 1000;
const matrix = createMatrixFromRows(
  createRange(30).map(String),
  createRange(6).map(String),
  createRange(30).map((i) => createRange(6).map((j) => computeValue(i + 1, j + 1))),
);
const toCloseMatchers = (values) => Array.from(values, (value) => expect.closeTo(value, 8));

it("agrees with R's prcomp, and stops at the rank", () => {
  const { scores, shares: fractions } = computePrincipalComponents(matrix, 6);
  const expected = [
    -0.3317073001, -0.230699148, 0.2667775589, 0.1705760035, -0.54107219, 0.6661250757,
  ];
  expect(Math.abs(computeDotProduct(scores[0], expected))).toBeCloseTo(1, 8);
  expect(fractions).toEqual(
    toCloseMatchers([0.2966987907, 0.2534538647, 0.1937431547, 0.1461310069, 0.109973183]),
  );
});

it("gives the same components, with the same signs, for a wide matrix and a tall one", () => {
  const wide = selectRows(matrix, [0, 1, 2, 3]);
  const tall = stackRows(wide, selectRows(wide, [3, 2, 1, 0]));
  const [a, b] = [wide, tall].map((item) => computePrincipalComponents(item, 3).scores);
  expect(a.map((scores) => [...scores])).toEqual(b.map(toCloseMatchers));
});

it("orients scores to correlate positively with the mean row", () => {
  const [scores] = computePrincipalComponents(selectRows(matrix, [5]), 1).scores;
  expect(computeCorrelation(scores, getRow(matrix, 5))).toBeCloseTo(1, 10);
});
