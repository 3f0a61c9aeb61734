// Coverage: a lower bound on r² between a score from the genes present and the score from all genes.
import { computeDotProduct, type Matrix } from "@metafactor/matrix";
import { createScoreEmbedder } from "./gene-correlation";
import type { ScoreCoverage, ScoreMoments } from "./types";

/** A score with a lower expected r² enters neither the factor scores nor the risk score. */
export const MIN_EXPECTED_R_SQUARED = 0.5;
/** A score with less coverage is withheld. It is the lower bound of `MIN_EXPECTED_R_SQUARED`. */
export const MIN_COVERAGE = 0.25;
/** A risk score with less coverage gets a warning. */
export const WARNING_COVERAGE = 0.5;
/** The allowance, on Fisher's z scale, for correlations that differ in a new cohort: about 0.33. */
const FISHER_Z_MARGIN =
  Math.atanh(Math.sqrt(MIN_EXPECTED_R_SQUARED)) - Math.atanh(Math.sqrt(MIN_COVERAGE));
/**
 * With fewer genes, a score depends on single probes, whose behavior training data cannot predict.
 */
const MIN_GENES = 10;

/** The minimum number of genes that must be present: `MIN_GENES`, or half of a smaller model's. */
export function getMinGeneCount(modelGeneCount: number): number {
  return Math.min(MIN_GENES, Math.ceil(modelGeneCount / 2));
}

export function hasEnoughGenes(present: boolean[]): boolean {
  return present.filter(Boolean).length >= getMinGeneCount(present.length);
}

/** Converts an r² expected from the training data to a coverage. 0 and 1 are unchanged. */
function computeLowerBound(expectedRSquared: number): number {
  if (expectedRSquared > 1 - 1e-12) return 1;
  const z = Math.atanh(Math.sqrt(expectedRSquared)) - FISHER_Z_MARGIN;
  const correlation = Math.tanh(Math.max(0, z));
  return correlation * correlation;
}

/**
 * Computes score moments from the partial scores' weights. All weights are for standardized genes.
 */
export type MomentCalculator = (partialWeights: Float64Array[]) => ScoreMoments;

export function createMomentCalculator(
  components: Matrix,
  fullWeights: Float64Array[],
): MomentCalculator {
  const embedScore = createScoreEmbedder(components);
  const computeCovariances = (first: Float64Array[], second: Float64Array[]) =>
    first.map((row) => second.map((column) => computeDotProduct(row, column)));
  const fullScores = fullWeights.map(embedScore);
  const full = computeCovariances(fullScores, fullScores);
  return (partialWeights) => {
    const partialScores = partialWeights.map(embedScore);
    return {
      full,
      partial: computeCovariances(partialScores, partialScores),
      cross: computeCovariances(partialScores, fullScores),
    };
  };
}

/** The expected r² between a combination of the partial scores and one of the full scores. */
function computeRSquared(
  { partial, cross, full }: ScoreMoments,
  partialCoefficients: number[],
  fullCoefficients = partialCoefficients,
): number {
  const computeForm = (left: number[], matrix: number[][], right: number[]) =>
    computeDotProduct(
      left,
      matrix.map((row) => computeDotProduct(row, right)),
    );
  const covariance = computeForm(partialCoefficients, cross, fullCoefficients);
  if (!(covariance > 0)) return 0;
  const partialVariance = computeForm(partialCoefficients, partial, partialCoefficients);
  const fullVariance = computeForm(fullCoefficients, full, fullCoefficients);
  return Math.min(1, (covariance * covariance) / (partialVariance * fullVariance));
}

/**
 * The expected r² of each partial sum, given its variance in the cohort that is scored. If that is
 * below the variance in `moments`, its covariance with the absent genes is reduced in proportion.
 */
export function computeAttenuatedRSquared(
  moments: ScoreMoments,
  observedVariances: number[],
): number[] {
  return computeScoreRSquared(moments).map((rSquared, score) => {
    const [partial, cross, full] = [moments.partial, moments.cross, moments.full].map(
      (matrix) => matrix[score][score],
    );
    const ratio = Math.min(1, observedVariances[score] / partial);
    const absent = full - 2 * cross + partial;
    return ratio > 0 ? (rSquared * ratio * full) / (ratio * (full - absent) + absent) : 0;
  });
}

/** The lowest coverage that any of `estimates` gives a combination of scores. */
export function computeCombinedCoverage(
  estimates: ScoreMoments[],
  partialCoefficients: number[],
  fullCoefficients = partialCoefficients,
): number {
  const bounds = estimates.map((moments) => {
    const rSquared = computeRSquared(moments, partialCoefficients, fullCoefficients);
    return moments.isInCohort ? rSquared : computeLowerBound(rSquared);
  });
  return Math.min(1, ...bounds);
}

/** The expected r² of each individual score. */
export function computeScoreRSquared(moments: ScoreMoments): number[] {
  return moments.full.map((row, score) =>
    computeRSquared(
      moments,
      row.map((_, index) => Number(index === score)),
    ),
  );
}

/**
 * Each score's coverage, from the lowest estimate of its r²: `expectedRSquared`, and one from each
 * of `moments`. With too few genes `present`, every coverage is 0.
 */
export function estimateCoverage(
  scores: (Pick<ScoreCoverage, "name" | "kind"> & { expectedRSquared: number })[],
  moments: ScoreMoments[],
  present: boolean[],
): ScoreCoverage[] {
  const isScorable = hasEnoughGenes(present);
  return scores.map(({ name, kind, expectedRSquared }, index) => {
    const coefficients = scores.map((_, other) => Number(other === index));
    const bounds = [
      computeLowerBound(expectedRSquared),
      computeCombinedCoverage(moments, coefficients),
    ];
    const coverage = isScorable ? Math.min(...bounds) : 0;
    return { name, kind, coverage, withheld: coverage < MIN_COVERAGE };
  });
}

/** Rounds down, so that a message never overstates a coverage. */
export function formatCoverage(coverage: number): string {
  return `${Math.floor(100 * coverage)}%`;
}
