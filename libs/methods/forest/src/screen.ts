import { computeCoxScores, poolStudies } from "@metafactor/classifier";
import { argsortByMagnitude } from "@metafactor/matrix";
import type { Cohort } from "./forest-data";

const MAX_GENE_COUNT = 500;

/** The genes with the largest pooled Cox scores, sorted by id, and those scores. */
export function screenGenes(cohorts: Cohort[]): { genes: string[]; scores: number[] } {
  const pool = poolStudies(cohorts);
  // In single precision, genes with equal values tie exactly, whatever the order of the samples.
  const scores = computeCoxScores(pool).map(Math.fround);
  const selected = argsortByMagnitude(scores)
    .slice(0, MAX_GENE_COUNT)
    .sort((a, b) => a - b);
  return {
    genes: selected.map((gene) => pool.genes[gene]),
    scores: selected.map((gene) => scores[gene]),
  };
}
