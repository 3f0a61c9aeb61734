import { expect, it } from "vitest";
import { getFactorWarnings } from "./warnings";

it("reports a factor with too few genes as too small, not as drifted", () => {
  const factor = { name: "F1", founder: "PGK1", size: 1, anchorCorrelation: 0.99, stability: 1 };
  expect(getFactorWarnings({ factors: [{ ...factor, tooSmall: true, label: null }] })).toEqual([
    expect.stringMatching(/fewer genes than minGenes.*F1, founded by PGK1 \(1 gene\)/),
  ]);
});
