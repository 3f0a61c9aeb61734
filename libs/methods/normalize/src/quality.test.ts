import { expect, it } from "vitest";
import { createMatrix, createRange } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { assessQuality } from "./quality";

function assessSimulatedStudy(transform) {
  const random = new RandomGenerator("quality");
  const matrix = createMatrix(createRange(300).map(String), createRange(20).map(String));
  matrix.values = matrix.values.map((_, index) =>
    transform(random.drawNormal(), Math.floor(index / 20), index % 20),
  );
  return assessQuality(matrix);
}

it("flags a noisy sample and a shifted sample as outliers", () => {
  const { outliers, percentiles } = assessSimulatedStudy((noise, _, j) =>
    j === 3 ? 4 * noise : j === 7 ? noise + 2 : noise,
  );
  expect(outliers).toEqual([3, 7]);
  expect(percentiles[7][2]).toBeCloseTo(2, 0);
});

it("separates two batches on the first component, without flagging outliers", () => {
  const { outliers, components } = assessSimulatedStudy(
    (noise, gene, j) => noise + (j < 10 && gene < 100 ? 3 : 0),
  );
  expect(outliers).toEqual([]);
  expect(components[0].scores.map((score) => score > 0)).toEqual(
    createRange(20).map((j) => j < 10),
  );
});
