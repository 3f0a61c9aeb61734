import { expect, it } from "vitest";
import { getExternalCoverageWarnings } from "./warnings";

const getWarnings = (coverages) =>
  getExternalCoverageWarnings({
    meta: { methods: Object.keys(coverages) },
    predictions: Object.entries(coverages).map(([method, riskCoverage]) => ({
      method,
      riskCoverage,
      study: "d",
      resampling: "external",
    })),
  });

it("warns if an external study lacks the genes of the panel", () => {
  expect(getWarnings({ recommended: 0.9, panel: 0.2, clinical: 0 })).toEqual([
    expect.stringMatching(/^d: The coverage of the method panel is only 20%.*`panelGenes`/),
  ]);
});

it("warns if an external study lacks the covariates of the primary method", () => {
  expect(getWarnings({ clinical: 0 })).toEqual([expect.stringContaining("none of its covariates")]);
});
