import { expect, it } from "vitest";
import { createEnrichmentTest, computeFalseDiscoveryRates } from "./enrichment";
import { createHypergeometricTail } from "./hypergeometric";
import { referenceResults } from "./test/cohorts";

it.each(referenceResults.hypergeometric)(
  "matches phyper for %i of %i in %i of %i",
  (overlap, setSize, listSize, total, expected) => {
    expect(createHypergeometricTail(total)(overlap, setSize, listSize) / expected).toBeCloseTo(
      1,
      8,
    );
  },
);

it("matches p.adjust", () => {
  const { pValues, rates } = referenceResults.adjustment;
  computeFalseDiscoveryRates(pValues).forEach((rate, test) =>
    expect(rate).toBeCloseTo(rates[test], 12),
  );
});

it("tests against the genes that were both analysed and annotated", () => {
  const sets = ["abcz", "defgh", "ay"].map((name) => ({ name, description: "", genes: [...name] }));
  const result = createEnrichmentTest(sets, [..."abcdefghij"])([..."abcj", "a"]);
  expect(result).toMatchObject({
    universe: 8,
    listSize: 3,
    sets: [
      { name: "abcz", size: 3, genes: [..."abc"] },
      { name: "defgh", genes: [], pValue: 1 },
    ],
  });
  expect(result.sets[0].pValue).toBeCloseTo(1 / 56, 12);
  expect(result.sets[0].falseDiscoveryRate).toBeCloseTo(2 / 56, 12);
});
