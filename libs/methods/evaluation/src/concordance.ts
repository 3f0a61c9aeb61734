import type { Estimate } from "@metafactor/inference";
import { countBelow, computeSum } from "@metafactor/matrix";
import { groupByDescendingTime } from "./risk-sets";
import { createConcordanceEstimate } from "./small-sample";
import type { Concordance, SurvivalOutcomes } from "./types";

/**
 * Harrell's C, with the infinitesimal jackknife standard error, and a `smallSampleError` if there
 * are few events. A pair is comparable if one patient is known to survive beyond the other's event;
 * tied risk scores count ½. Returns null if no pair is comparable. A pair has the weight of its earlier
 * patient in `pairWeights`, or 1.
 */
export function computeConcordance(
  risk: ArrayLike<number>,
  outcomes: SurvivalOutcomes,
  pairWeights?: Float64Array,
): Concordance | null {
  const terms = computeConcordanceTerms(risk, outcomes, pairWeights);
  return terms && createConcordanceEstimate(terms);
}

/** The C of `risk` minus the C of `other`, with a standard error for paired data. */
export function computeConcordanceDifference(
  risk: ArrayLike<number>,
  other: ArrayLike<number>,
  outcomes: SurvivalOutcomes,
  pairWeights?: Float64Array,
): Estimate | null {
  const [a, b] = [risk, other].map((values) =>
    computeConcordanceTerms(values, outcomes, pairWeights),
  );
  if (!a || !b) return null;
  return createConcordanceEstimate({
    value: a.value - b.value,
    influences: a.influences.map((influence, i) => influence - b.influences[i]),
    riskScores: a.riskScores.map((score, i) => score - b.riskScores[i]),
    outcomeScores: a.outcomeScores,
  });
}

/**
 * Returns a function that computes C, without a standard error, for any risk scores of the same
 * patients. It returns NaN if no pair is comparable.
 */
export function createConcordanceCalculator(
  outcomes: SurvivalOutcomes,
): (risk: ArrayLike<number>) => number {
  const timeGroups = groupByDescendingTime(outcomes);
  return (risk) => {
    const ranks = computeMinRanks(risk);
    const later = new RankCounts(risk.length);
    let [pairs, margin] = [0, 0];
    for (const { failed, censored } of timeGroups) {
      for (const patient of censored) later.add(ranks[patient]);
      pairs += failed.length * later.total;
      for (const patient of failed) margin += later.countBelowMinusAbove(ranks[patient]);
      for (const patient of failed) later.add(ranks[patient]);
    }
    return (1 + margin / pairs) / 2;
  };
}

/** The minimum rank of each element: the number of elements that are less than it. */
function computeMinRanks(values: ArrayLike<number>): Int32Array {
  const sorted = new Float64Array(values).sort();
  const ranks = new Int32Array(values.length);
  for (let i = 0; i < ranks.length; i++) ranks[i] = countBelow(sorted, values[i]);
  return ranks;
}

function computeConcordanceTerms(
  risk: ArrayLike<number>,
  outcomes: SurvivalOutcomes,
  pairWeights?: Float64Array,
) {
  const ranks = computeMinRanks(risk);
  const timeGroups = groupByDescendingTime(outcomes);

  // Per patient: the number of comparable pairs, and of concordant minus discordant pairs.
  const pairs = new Float64Array(risk.length);
  const margins = new Float64Array(risk.length);
  const gehanScores = new Float64Array(risk.length);
  const countPairs = (
    patients: number[],
    others: RankCounts,
    direction: number,
    weights?: Float64Array,
  ) => {
    for (const patient of patients) {
      const weight = weights?.[patient] ?? 1;
      pairs[patient] += weight * others.total;
      gehanScores[patient] += direction * weight * others.total;
      margins[patient] += direction * weight * others.countBelowMinusAbove(ranks[patient]);
    }
  };
  const addPatients = (patients: number[], counts: RankCounts, weights?: Float64Array) => {
    for (const patient of patients) counts.add(ranks[patient], weights?.[patient]);
  };

  const later = new RankCounts(risk.length);
  for (const { failed, censored } of timeGroups) {
    addPatients(censored, later);
    countPairs(failed, later, 1, pairWeights);
    addPatients(failed, later);
  }
  const earlier = new RankCounts(risk.length);
  for (const { failed, censored } of timeGroups.reverse()) {
    countPairs(failed, earlier, -1);
    addPatients(failed, earlier, pairWeights);
    countPairs(censored, earlier, -1);
  }

  const twicePairCount = computeSum(pairs);
  if (twicePairCount === 0) return null;
  const somersD = computeSum(margins) / twicePairCount;
  const influences = margins.map((margin, i) => (margin - somersD * pairs[i]) / twicePairCount);
  return {
    value: (1 + somersD) / 2,
    influences,
    // `later` now holds every patient.
    riskScores: Float64Array.from(ranks, (rank) => later.countBelowMinusAbove(rank) / risk.length),
    outcomeScores: gehanScores.map((score) => score / twicePairCount),
  };
}

/** A Fenwick tree of counts by rank. */
class RankCounts {
  total = 0;
  private readonly tree: Float64Array;

  constructor(rankCount: number) {
    this.tree = new Float64Array(rankCount + 1);
  }

  add(rank: number, weight = 1): void {
    this.total += weight;
    for (let node = rank + 1; node < this.tree.length; node += node & -node)
      this.tree[node] += weight;
  }

  countBelowMinusAbove(rank: number): number {
    return this.countBelowRank(rank) - (this.total - this.countBelowRank(rank + 1));
  }

  private countBelowRank(rank: number): number {
    let count = 0;
    for (let node = rank; node > 0; node -= node & -node) count += this.tree[node];
    return count;
  }
}
