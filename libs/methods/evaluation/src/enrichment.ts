import { createRange } from "@metafactor/matrix";
import { type PermutationRankings, createPermutationFdrEstimator } from "./permutation-fdr";
import { createHypergeometricTail } from "./hypergeometric";

/** A set with fewer analysed genes is not tested. */
const MIN_SET_SIZE = 3;

/** A gene set is reported as enriched if its false discovery rate is below this level. */
export const FALSE_DISCOVERY_RATE = 0.05;

export interface GeneSet {
  name: string;
  description: string;
  /** The member genes, without duplicates. */
  genes: string[];
}

export interface EnrichedSet extends GeneSet {
  /** The number of analysed genes in the set. `genes` holds only those that are in the list. */
  size: number;
  pValue: number;
  falseDiscoveryRate: number;
}

export interface EnrichmentResult {
  /** The number of analysed genes that belong to at least one set. */
  universe: number;
  /** The number of the list's genes in that universe. */
  listSize: number;
  /** Every tested set, by ascending p-value. */
  sets: EnrichedSet[];
}

/**
 * Returns a function that tests each set for over-representation in a list of `analysed` genes.
 * Correlated genes enter a list together even under the null hypothesis; with `permutations`, the
 * false discovery rates account for that.
 */
export function createEnrichmentTest(
  collection: readonly GeneSet[],
  analysed: Iterable<string>,
  permutations?: PermutationRankings,
): (list: Iterable<string>) => EnrichmentResult {
  const analysedGenes = new Set(analysed);
  const measured = collection.map((set) => ({
    ...set,
    genes: set.genes.filter((gene) => analysedGenes.has(gene)),
  }));
  const universe = new Set(measured.flatMap(({ genes }) => genes));
  const tested = measured.filter(({ genes }) => genes.length >= MIN_SET_SIZE);
  const computeTail = createHypergeometricTail(universe.size);
  const estimatePermutationRates =
    permutations && createPermutationFdrEstimator(permutations, [...universe], tested, computeTail);

  return (list) => {
    const members = new Set([...list].filter((gene) => universe.has(gene)));
    const overlaps = tested.map(({ genes }) => genes.filter((gene) => members.has(gene)));
    const pValues = tested.map(({ genes }, set) =>
      computeTail(overlaps[set].length, genes.length, members.size),
    );
    const permutationRates = estimatePermutationRates?.(pValues, members.size);
    const rates = computeFalseDiscoveryRates(pValues).map((rate, set) =>
      Math.max(rate, permutationRates?.[set] ?? 0),
    );
    const sets = tested.map(({ name, description, genes }, set) => ({
      name,
      description,
      genes: overlaps[set],
      size: genes.length,
      pValue: pValues[set],
      falseDiscoveryRate: rates[set],
    }));
    return {
      universe: universe.size,
      listSize: members.size,
      sets: sets.sort((a, b) => a.pValue - b.pValue),
    };
  };
}

/** The Benjamini–Hochberg adjusted p-values. */
export function computeFalseDiscoveryRates(pValues: readonly number[]): number[] {
  const rates = [...pValues];
  let runningMin = 1;
  createRange(pValues.length)
    .sort((a, b) => pValues[b] - pValues[a])
    .forEach((test, largerCount) => {
      rates[test] = runningMin = Math.min(
        runningMin,
        (pValues[test] * pValues.length) / (pValues.length - largerCount),
      );
    });
  return rates;
}
