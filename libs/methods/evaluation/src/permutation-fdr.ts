// False discovery rates estimated from gene lists selected under permuted outcomes.
import { countBelow, createIndexMap, createRange } from "@metafactor/matrix";

/** For each permutation of the outcomes, the genes in order of selection. */
export interface PermutationRankings {
  /** Gene symbols; null for a gene that cannot belong to a gene set. */
  genes: (string | null)[];
  /** Indices into `genes`, one array per permutation. */
  rankings: Int32Array[];
}

/**
 * Returns a function from a list's p-values and size to each set's false discovery rate: the mean
 * number of sets at least as significant in a permutation's list of that size, divided by the
 * number in the observed list. The observed list counts as one permutation.
 */
export function createPermutationFdrEstimator(
  { genes, rankings }: PermutationRankings,
  universe: string[],
  sets: { genes: string[] }[],
  computeTail: (overlap: number, setSize: number, drawCount: number) => number,
): (pValues: number[], listSize: number) => number[] {
  const indexByGene = createIndexMap(universe);
  const universeIndices = Int32Array.from(genes, (gene) =>
    gene === null ? -1 : (indexByGene.get(gene) ?? -1),
  );
  const setsByGene = universe.map((): number[] => []);
  sets.forEach((set, index) =>
    set.genes.forEach((gene) => setsByGene[indexByGene.get(gene)!].push(index)),
  );

  /**
   * For each set size, a histogram of the overlaps between such sets and the permutations' lists.
   */
  function countOverlaps(listSize: number): Map<number, Int32Array> {
    const sizes = [...new Set(sets.map(({ genes }) => genes.length))];
    const histograms = new Map(sizes.map((size) => [size, new Int32Array(size + 1)]));
    const histogramBySet = sets.map(({ genes }) => histograms.get(genes.length)!);
    const [overlaps, isSelected] = [new Int32Array(sets.length), new Uint8Array(universe.length)];
    for (const ranking of rankings) {
      overlaps.fill(0);
      isSelected.fill(0);
      for (let next = 0, remaining = listSize; remaining > 0 && next < ranking.length; next++) {
        const gene = universeIndices[ranking[next]];
        if (gene < 0 || isSelected[gene]) continue;
        isSelected[gene] = 1;
        remaining--;
        for (const set of setsByGene[gene]) overlaps[set]++;
      }
      for (let set = 0; set < overlaps.length; set++) histogramBySet[set][overlaps[set]]++;
    }
    return histograms;
  }

  return (pValues, listSize) => {
    const sorted = Float64Array.from(pValues).sort();
    // Per rank: the number of permutation p-values above the previous rank's and at most this
    // rank's.
    const nullCounts = new Float64Array(sorted.length + 1);
    for (const [size, histogram] of countOverlaps(listSize)) {
      histogram.forEach((count, overlap) => {
        if (count > 0)
          nullCounts[countBelow(sorted, computeTail(overlap, size, listSize))] += count;
      });
    }
    let cumulativeNullCount = 0;
    const rates = createRange(sorted.length).map(
      (rank) =>
        ((cumulativeNullCount += nullCounts[rank]) / (rank + 1) + 1) / (rankings.length + 1),
    );
    for (let rank = rates.length - 1, runningMin = 1; rank >= 0; rank--) {
      rates[rank] = runningMin = Math.min(runningMin, rates[rank]);
    }
    return pValues.map((pValue) => rates[countBelow(sorted, pValue)]);
  };
}
