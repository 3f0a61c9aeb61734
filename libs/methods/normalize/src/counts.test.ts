import { transpose } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { convertToLogCpm, findLowCountRows, getMinSampleCount, computeTmmFactors } from "./counts";
import { computeMaxAbsError, loadReferenceMatrix } from "./test/reference";

it("agrees with edgeR's calcNormFactors and cpm", () => {
  const counts = loadReferenceMatrix("counts");
  const factors = computeTmmFactors(counts);
  expect(computeMaxAbsError(factors, "factors")).toBeLessThan(1e-10);
  convertToLogCpm(counts, factors);
  expect(computeMaxAbsError(counts.values, "logCpm")).toBeLessThan(1e-10);
});

it("keeps the genes that edgeR::filterByExpr keeps", () => {
  const minSampleCount = getMinSampleCount(8, transpose(loadReferenceMatrix("design")));
  expect(minSampleCount).toBe(3);
  const dropped = [...loadReferenceMatrix("kept").values].flatMap((kept, row) => (kept ? [] : row));
  expect(dropped.length).toBeGreaterThan(100);
  expect(findLowCountRows(loadReferenceMatrix("counts"), 10, minSampleCount)).toEqual(dropped);
});

it("requires expression in a tenth of a cohort, and in a smaller fraction of a large cohort", () => {
  expect([1, 6, 100, 1000].map((samples) => getMinSampleCount(samples))).toEqual([1, 2, 10, 73]);
});
