import {
  computeCorrelation,
  createMatrixFromRows,
  createRange,
  getRow,
  selectColumns,
  selectRows,
} from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { expect, it } from "vitest";
import { computeArtifactControls } from "./controls";

const random = new RandomGenerator(1);
const samples = createRange(16).map(String);
const time = createRange(16).map((j) => j % 2);
const dye = createRange(16).map((j) => (j >> 1) % 2);
const probes = createMatrixFromRows(
  createRange(10).map(String),
  samples,
  createRange(10).map((i) =>
    createRange(16).map((j) => (i < 5 ? 4 * time[j] : dye[j]) + 0.05 * random.drawNormal()),
  ),
);
const design = createMatrixFromRows(["dose", "time"], samples, [
  createRange(16).map((j) => j >> 3),
  time,
]);

it("recovers the artefacts of the control probes", () => {
  const { controls } = computeArtifactControls(probes, 2);
  expect(computeCorrelation(getRow(controls, 0), time)).toBeGreaterThan(0.99);
  expect(computeCorrelation(getRow(controls, 1), dye)).toBeGreaterThan(0.99);
});

it("drops a control that is confounded with the design, and names the term", () => {
  const { controls, confounded } = computeArtifactControls(probes, 3, design);
  expect(controls.rowIds).toEqual(["control_2", "control_3"]);
  expect(confounded).toMatchObject([{ control: "control_1", term: "time" }]);
});

it("leaves residual degrees of freedom, and accepts an empty set of probes", () => {
  expect(
    computeArtifactControls(selectColumns(probes, createRange(6)), 4).controls.rowIds,
  ).toHaveLength(2);
  expect(computeArtifactControls(selectRows(probes, []), 4).controls).toMatchObject({
    rowIds: [],
    columnIds: samples,
  });
});
