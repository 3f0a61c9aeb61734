import { expect, it } from "vitest";
import { normalizeQuantiles } from "./quantile";
import { computeMaxAbsError, loadReferenceMatrix } from "./test/reference";

it.each([
  ["arrays", "quantiles"],
  ["gappy", "gappyQuantiles"],
])("agrees with limma::normalizeQuantiles on %s", (input, output) => {
  const matrix = loadReferenceMatrix(input);
  normalizeQuantiles(matrix);
  expect(computeMaxAbsError(matrix.values, output)).toBeLessThan(1e-10);
});
