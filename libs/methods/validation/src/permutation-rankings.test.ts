import { computeCoxScores, poolStudies, computeStandardScores } from "@metafactor/classifier";
import { createEnrichmentTest } from "@metafactor/evaluation";
import { createMatrixFromRows, createRange, argsortByMagnitude } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { expect, it } from "vitest";
import { computePermutationRankings } from "./permutation-rankings";

// Ten modules of 20 correlated genes. Each module is a gene set.
const random = new RandomGenerator("modules");
const patients = createRange(80);
const modules = createRange(10).map(() => patients.map(() => random.drawNormal()));
const genes = createRange(200).map((gene) => `g${gene + 100}`);
const rows = createRange(200).map((gene) =>
  modules[gene % 10].map((level) => level + random.drawNormal()),
);
const values = computeStandardScores(createMatrixFromRows(genes, patients.map(String), rows));
const sets = createRange(10).map((set) => ({
  name: String(set),
  description: "",
  genes: genes.filter((_, gene) => gene % 10 === set),
}));

/** The significantly enriched sets among the top 20 genes, without and with the permutation FDR. */
function findEnrichedSets(effect, cachedRankings) {
  const years = Float64Array.from(
    modules[0],
    (level) => -Math.log(random.drawUniform()) / Math.exp(effect * level),
  );
  const cohort = { values, years, events: years.map(() => 1) };
  const list = argsortByMagnitude(computeCoxScores(poolStudies([cohort]))).slice(0, 20);
  const permuted = cachedRankings ?? computePermutationRankings([cohort], "shuffles");
  const [unadjusted, calibrated] = [undefined, permuted].map((rankings) =>
    createEnrichmentTest(
      sets,
      genes,
      rankings,
    )(list.map((gene) => genes[gene]))
      .sets.filter(({ falseDiscoveryRate }) => falseDiscoveryRate < 0.05)
      .map(({ name }) => name),
  );
  return { unadjusted, calibrated, permuted };
}

it("seldom reports enrichment under the null hypothesis, unlike the hypergeometric test alone", () => {
  const { permuted } = findEnrichedSets(0);
  const runs = createRange(100).map(() => findEnrichedSets(0, permuted));
  expect(runs.filter(({ unadjusted }) => unadjusted.length > 0).length).toBeGreaterThan(30);
  expect(runs.filter(({ calibrated }) => calibrated.length > 0).length).toBeLessThan(10);
});

it("still finds the module that determines the outcome", () => {
  expect(findEnrichedSets(1.5).calibrated).toEqual(["0"]);
});
