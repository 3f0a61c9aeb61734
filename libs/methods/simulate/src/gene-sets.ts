import { createRange } from "@metafactor/matrix";
import type { RandomGenerator } from "@metafactor/mcmc";
import type { Simulation } from "./types";
import { formatNumberedId, sampleWithoutReplacement } from "./variates";

type GeneSets = Simulation["geneSets"]["sets"];

const MAX_SET_SIZE = 150;
const DECOY_COUNT = 50;

/**
 * Draws gene sets that mimic an annotation: a subset of each true list, plus sets of unrelated
 * genes.
 */
export function drawGeneSets(
  trueSets: GeneSets,
  genomes: string[][],
  random: RandomGenerator,
): GeneSets {
  const decoys = genomes.flatMap((genes) =>
    createRange(DECOY_COUNT).map(() =>
      sampleWithoutReplacement(
        random,
        genes,
        Math.ceil(genes.length * 0.08 * random.drawUniform()),
      ),
    ),
  );
  return [
    ...trueSets.map(({ name, genes }) => ({
      name: `genes_of_${name}`,
      genes: sampleWithoutReplacement(
        random,
        genes,
        Math.min(MAX_SET_SIZE, Math.ceil(0.7 * genes.length)),
      ).sort(),
    })),
    ...decoys.map((genes, index) => ({
      name: formatNumberedId("unrelated_", index, 3),
      genes: genes.sort(),
    })),
  ];
}
