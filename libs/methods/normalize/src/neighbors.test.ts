import {
  getColumn,
  createMatrix,
  computeMean,
  dropMissingValues,
  createRange,
  getRow,
} from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { expect, it } from "vitest";
import { findNearestRows } from "./neighbors";

function findByBruteForce(matrix, row) {
  const values = getRow(matrix, row);
  return createRange(matrix.rowIds.length)
    .map((other) => [
      other,
      computeMean(
        dropMissingValues(getRow(matrix, other).map((x, j) => (values[j] - x) * (values[j] - x))),
      ),
    ])
    .filter(([other, distance]) => other !== row && !Number.isNaN(distance))
    .sort((a, b) => a[1] - b[1] || a[0] - b[0])
    .slice(0, 10)
    .map(([other]) => other);
}

it.each([
  ["normal values", 700, 13, (random) => random.drawNormal()],
  ["many ties", 600, 5, (random) => Math.round(random.drawNormal())],
  [
    "differences too fine for single precision",
    300,
    7,
    (random, row) => 1e4 * (row % 2) + 1e-4 * random.drawNormal(),
  ],
  ["huge values", 300, 7, (random) => 1e30 * random.drawNormal()],
  ["fewer rows than neighbours", 6, 4, (random) => random.drawNormal()],
])("finds the exact neighbours among %s", (_, rows, columns, draw) => {
  const random = new RandomGenerator(1);
  const matrix = createMatrix(createRange(rows).map(String), createRange(columns).map(String));
  matrix.values = matrix.values.map((_, index) =>
    random.drawUniform() < 0.12 ? NaN : draw(random, Math.floor(index / columns)),
  );
  const targets = createRange(rows).filter((row) => getRow(matrix, row).includes(NaN));
  const means = createRange(columns).map((j) =>
    computeMean(dropMissingValues(getColumn(matrix, j))),
  );
  expect(targets.length).toBeGreaterThan(0);
  expect(findNearestRows(matrix, targets, 10, means)).toEqual(
    targets.map((row) => findByBruteForce(matrix, row)),
  );
});
