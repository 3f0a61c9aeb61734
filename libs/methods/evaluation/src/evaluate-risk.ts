import { toLogRatio } from "@metafactor/inference";
import {
  computeMedian,
  createRange,
  toStandardized,
  computeSum,
  hasVariation,
} from "@metafactor/matrix";
import { compareSurvival } from "./compare-survival";
import { computeConcordance } from "./concordance";
import { computeCoxHazardRatio } from "./cox";
import { computeLogisticOddsRatio } from "./odds-ratio";
import { getUserCodedEvents, type OutcomeCoding } from "./outcome-type";
import { selectOutcomes } from "./outcomes";
import { computeRocCurve } from "./roc-curve";
import type { MedianSplit, SurvivalOutcomes, RiskEvaluation } from "./types";

/** Evaluates risk scores (higher is worse) against a cohort's outcomes. NaN is a missing value. */
export function evaluateRisk(risks: ArrayLike<number>, cohort: SurvivalOutcomes): RiskEvaluation {
  if (cohort.years.length !== risks.length || cohort.events.length !== risks.length) {
    throw new RangeError("risks, cohort.years and cohort.events must have the same length.");
  }
  const complete = createRange(risks.length).filter((patient) =>
    [risks, cohort.years, cohort.events].every((values) => Number.isFinite(values[patient])),
  );
  const risk = Float64Array.from(complete, (patient) => risks[patient]);
  const outcomes = selectOutcomes(cohort, complete);
  const testable = hasVariation(risk);
  const hazardRatio = testable ? computeCoxHazardRatio(toStandardized(risk), outcomes) : null;
  return {
    patients: complete.length,
    events: computeSum(outcomes.events),
    omitted: risks.length - complete.length,
    concordance: testable ? computeConcordance(risk, outcomes) : null,
    hazardRatio,
    logHazardRatio: hazardRatio && toLogRatio(hazardRatio),
    medianSplit: testable ? computeMedianSplit(risk, outcomes) : null,
  };
}

/** As `evaluateRisk`, for a binary outcome. `allEvents` is 1 for the unfavourable class. */
export function evaluateBinaryRisk(
  risks: ArrayLike<number>,
  allEvents: ArrayLike<number>,
  coding: OutcomeCoding,
): RiskEvaluation {
  const complete = createRange(risks.length).filter((i) =>
    Number.isFinite(risks[i] + allEvents[i]),
  );
  const risk = Float64Array.from(complete, (patient) => risks[patient]);
  const events = complete.map((patient) => allEvents[patient]);
  const testable = hasVariation(risk);
  const oddsRatio = testable ? computeLogisticOddsRatio(toStandardized(risk), { events }) : null;
  return {
    patients: complete.length,
    events: computeSum(getUserCodedEvents(events, coding)),
    omitted: risks.length - complete.length,
    concordance: testable ? computeConcordance(risk, { years: events.map(() => 1), events }) : null,
    hazardRatio: null,
    logHazardRatio: null,
    medianSplit: null,
    outcomeType: coding.isFavorable ? "response" : "binary",
    oddsRatio,
    logOddsRatio: oddsRatio && toLogRatio(oddsRatio),
    rocCurve: testable ? computeRocCurve(risk, events, coding) : null,
  };
}

/** Splits patients at the median of `risk`, which must vary and have no missing values. */
export function computeMedianSplit(risk: Float64Array, outcomes: SurvivalOutcomes): MedianSplit {
  // If the median equals the maximum, the patients with that score form the high-risk group.
  const maxRisk = risk.reduce((a, b) => Math.max(a, b));
  const medianRisk = computeMedian(risk);
  const threshold =
    medianRisk < maxRisk
      ? medianRisk
      : risk.filter((value) => value < maxRisk).reduce((a, b) => Math.max(a, b));
  const isHigh = risk.map((value) => Number(value > threshold));
  return { threshold, ...compareSurvival(isHigh, outcomes) };
}
