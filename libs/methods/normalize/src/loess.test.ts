import { getColumn } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { computeLoessRatios } from "./loess";
import { computeMaxAbsError, loadReferenceMatrix } from "./test/reference";

it("agrees with limma::normalizeWithinArrays", () => {
  const channels = loadReferenceMatrix("channels");
  expect(
    computeMaxAbsError(
      computeLoessRatios(getColumn(channels, 0), getColumn(channels, 1)),
      "ratios",
    ),
  ).toBeLessThan(1e-10);
});

it("removes a constant bias from spots of equal intensity", () => {
  const ratios = computeLoessRatios(new Float64Array(20).fill(400), new Float64Array(20).fill(100));
  expect(Math.max(...ratios.map(Math.abs))).toBeLessThan(1e-12);
});
