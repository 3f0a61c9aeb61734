import { getUserCodedEvents } from "@metafactor/evaluation";
import { countBelow } from "@metafactor/matrix";
import type { Calibration } from "./calibration";
import type { OutcomeModel } from "./outcome-model";

/** The name of a column of probabilities. `probability` is that of a binary outcome's event. */
export type ProbabilityName = `survival_${number}y` | "probability";

/** Each property has one value per sample, which is NaN if it is unknown. */
export interface AbsoluteRisk extends Partial<Record<ProbabilityName, Float64Array>> {
  /** The calibrated log relative hazard, or log odds of the unfavourable outcome. */
  linearPredictor: Float64Array;
  /** For a binary outcome: `probability` or, if the training event is favourable, its complement. */
  unfavorableProbability?: Float64Array;
  /** From 0 to 100, among the training patients. Ties count half. */
  percentile: Float64Array;
  /** 1 above the calibration's `threshold`, and otherwise 0. */
  isHighRisk: Float64Array;
}

export function getSurvivalName(horizonYears: number): ProbabilityName {
  return `survival_${horizonYears}y`;
}

/** The horizon of a name from `getSurvivalName`, or undefined for `probability`. */
export function getHorizonYears(name: ProbabilityName): number | undefined {
  return name === "probability" ? undefined : Number(name.slice("survival_".length, -1));
}

export type RiskGroup = "low" | "high";

/** Null for a sample without a score. */
export function getRiskGroups({ isHighRisk }: AbsoluteRisk): (RiskGroup | null)[] {
  return Array.from(isHighRisk, (value) => (Number.isNaN(value) ? null : value ? "high" : "low"));
}

export function getProbabilities(
  absoluteRisk?: AbsoluteRisk,
): { name: ProbabilityName; values: Float64Array }[] {
  return Object.keys(absoluteRisk ?? {})
    .filter((key): key is ProbabilityName => key === "probability" || key.startsWith("survival_"))
    .map((name) => ({ name, values: absoluteRisk![name]! }));
}

/** An `AbsoluteRisk` with the properties of `template`, and the values that `getValues` gives for each. */
export function mapAbsoluteRisk(
  template: AbsoluteRisk,
  getValues: (values: Float64Array, key: keyof AbsoluteRisk) => Float64Array,
): AbsoluteRisk {
  const keys = Object.keys(template) as (keyof AbsoluteRisk)[];
  const entries = keys.map((key) => [key, getValues(template[key]!, key)]);
  return Object.fromEntries(entries) as AbsoluteRisk;
}

/** `scores` must already be standardised if `calibration.isStandardized`. */
export function computeAbsoluteRisk(
  calibration: Calibration,
  scores: Float64Array,
  horizons = calibration.horizons,
): AbsoluteRisk {
  const { outcomeType, slope, intercept, trainingScores, threshold } = calibration;
  const linearPredictor = scores.map((score) => intercept + slope * score);
  const result: AbsoluteRisk = {
    linearPredictor,
    percentile: scores.map((score) => computePercentile(trainingScores, score)),
    isHighRisk: scores.map((score) =>
      Number.isNaN(score + threshold) ? NaN : Number(score > threshold),
    ),
  };
  if (outcomeType !== "survival") {
    const unfavorableProbability = linearPredictor.map((value) => computeLogistic(value));
    const isFavorable = outcomeType === "response";
    const probability = getUserCodedEvents(unfavorableProbability, { isFavorable });
    return { ...result, unfavorableProbability, probability };
  }
  for (const horizon of horizons) {
    const hazard = getCumulativeHazard(calibration, horizon);
    result[getSurvivalName(horizon)] = linearPredictor.map((value) =>
      Math.exp(-hazard * Math.exp(value)),
    );
  }
  return result;
}

export function computeLogistic(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}

/** The number of elements of `sorted` that are at most `value`. */
function countNotAbove(sorted: Float64Array, value: number): number {
  let count = countBelow(sorted, value);
  while (sorted[count] === value) count++;
  return count;
}

function computePercentile(sorted: Float64Array, score: number): number {
  if (Number.isNaN(score)) return NaN;
  return (50 * (countBelow(sorted, score) + countNotAbove(sorted, score))) / sorted.length;
}

/** NaN beyond the end of follow-up. */
function getCumulativeHazard({ years, cumulativeHazards }: OutcomeModel, horizon: number): number {
  if (horizon > (years.at(-1) ?? 0)) return NaN;
  return cumulativeHazards[countNotAbove(years, horizon) - 1] ?? 0;
}
