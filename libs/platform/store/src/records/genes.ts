import { createRange } from "@metafactor/matrix";
import type { LoadingRecords } from "@metafactor/records";
import { toStorableText } from "../sql";

/** Postgres limits the size of a B-tree index entry. */
const MAX_KEY_LENGTH = 500;

/** Normalises `name`: trimmed, in upper case, and without an Ensembl version suffix. */
export function toGeneKey(name: string): string {
  const key = toStorableText(name).trim().toUpperCase().slice(0, MAX_KEY_LENGTH);
  return key.startsWith("ENS") ? key.replace(/^(ENS[A-Z]*[GT]\d{11})\.\d+$/, "$1") : key;
}

/** A gene's contribution to a list, represented by its feature with the largest absolute weight. */
export interface GeneContribution {
  /** The row index of the representative feature in the list. */
  row: number;
  weight: number;
  strength: number;
  rank: number;
  featureCount: number;
  /** Whether its features have weights of both signs. */
  mixed: boolean;
}

export interface RankedList {
  /** The row indices, in descending order of absolute weight. */
  order: number[];
  /** The gene key of each row. */
  keys: string[];
  /** By gene key, in descending order of absolute weight. */
  genes: Map<string, GeneContribution>;
}

export function rankGenes({ features, symbols, weights }: LoadingRecords): RankedList {
  const finiteWeights = Array.from(weights, (weight) => (Number.isFinite(weight) ? weight : 0));
  const order = createRange(features.length).sort(
    (a, b) => Math.abs(finiteWeights[b]) - Math.abs(finiteWeights[a]),
  );
  const keys = features.map((feature, row) => toGeneKey(symbols[row] ?? feature));
  const genes = new Map<string, GeneContribution>();
  let previousGene: GeneContribution | undefined;
  for (const row of order) {
    const weight = finiteWeights[row];
    const gene = genes.get(keys[row]);
    if (gene) {
      gene.featureCount++;
      gene.mixed ||= Math.sign(weight) * Math.sign(gene.weight) < 0;
      continue;
    }
    const strength = Math.abs(weight / finiteWeights[order[0]]) || 0;
    const rank = previousGene?.strength === strength ? previousGene.rank : genes.size + 1;
    genes.set(
      keys[row],
      (previousGene = { row, weight, strength, rank, featureCount: 1, mixed: false }),
    );
  }
  return { order, keys, genes };
}
