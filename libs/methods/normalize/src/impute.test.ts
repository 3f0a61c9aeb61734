import { createMatrixFromRows, createRange, getRow } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { imputeMissingValues } from "./impute";
import * as r from "./test/reference";

const createTestMatrix = (rows) =>
  createMatrixFromRows(
    rows.map((_, i) => `g${i}`),
    rows[0].map((_, j) => `s${j}`),
    rows,
  );
const computeValue = (i, j) =>
  (i * 6 + j) % 17 === 0 ? NaN : ((i * i * 7 + j * j * 13 + i * j * 5) % 101) / 10 + i / 1000;
const matrix = createTestMatrix(
  createRange(30).map((i) => createRange(6).map((j) => computeValue(i + 1, j + 1))),
);

it("agrees with impute::impute.knn(x, maxp = 30)", () => {
  const imputed = imputeMissingValues(matrix).values.filter((_, index) =>
    Number.isNaN(matrix.values[index]),
  );
  const expected = [
    3.9657, 5.105, 6.63922222222, 5.153, 6.0972, 3.3123, 4.0936, 5.9056, 6.84977777778, 5.4351,
  ];
  expect([...imputed]).toEqual(expected.map((value) => expect.closeTo(value, 9)));
});

it("imputes a row identically regardless of the other requested rows", () => {
  const allRows = imputeMissingValues(matrix);
  expect([...imputeMissingValues(matrix, [4, 1]).values]).toEqual([
    ...getRow(allRows, 4),
    ...getRow(allRows, 1),
  ]);
});

it("falls back to the gene's mean when its neighbors are missing in the same sample", () => {
  const highRows = createRange(11).map((i) => [12 + i / 100, 12 + i / 100, NaN]);
  const lowRows = createRange(200).map(() => [3, 3, 3]);
  expect(
    getRow(imputeMissingValues(createTestMatrix([...highRows, ...lowRows])), 0)[2],
  ).toBeGreaterThan(11);
});

it("agrees with impute::impute.knn on 200 genes", () => {
  expect(
    r.computeMaxAbsError(
      imputeMissingValues(r.loadReferenceMatrix("incomplete")).values,
      "imputed",
    ),
  ).toBeLessThan(1e-10);
});
