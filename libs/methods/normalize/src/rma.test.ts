import { getColumn, createMatrixFromRows, createRange, transpose } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { correctBackground } from "./background";
import { summarizeProbeSets } from "./rma";
import { computeMaxAbsError, loadReferenceMatrix } from "./test/reference";

it("agrees with the steps of affy::rma", () => {
  const probes = loadReferenceMatrix("probes");
  const arrays = probes.columnIds.map((_, j) => getColumn(probes, j));
  expect(arrays.every(correctBackground)).toBe(true);
  expect(computeMaxAbsError(arrays[0], "corrected")).toBeLessThan(1e-6);
  const corrected = transpose(createMatrixFromRows(probes.columnIds, probes.rowIds, arrays));
  const sets = createRange(150).map((set) => ({ id: `${set}_at`, size: 11 }));
  expect(computeMaxAbsError(summarizeProbeSets(corrected, sets).values, "rma")).toBeLessThan(1e-8);
});

it("returns false for an array of constant intensities", () => {
  expect(correctBackground(new Float64Array(100).fill(46))).toBe(false);
});
