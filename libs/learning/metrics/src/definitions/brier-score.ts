import { type LinearizedEstimate, toEstimate } from "@metafactor/calibration";
import { inflateVariance } from "@metafactor/evaluation";
import { HETEROGENEITY_PRIOR_SCALE } from "@metafactor/inference";
import type { Metric } from "@metafactor/learning";
import { type EventProbabilities, getEventProbabilities } from "../event-probabilities";
import { fromEstimate, fromProportion, poolRandomEffects } from "../values";

function computeSquaredError({ predicted }: EventProbabilities, patient: number, status: number) {
  return (status - predicted[patient]) * (status - predicted[patient]);
}

function estimateBrierScore(events: EventProbabilities): LinearizedEstimate {
  return events.estimateMean((patient, status) => computeSquaredError(events, patient, status));
}

/** The mean squared error of the probabilities, with inverse probability of censoring weights (Graf et al. 1999). */
export const brierScoreMetric: Metric = {
  name: "brier_score",
  label: "Brier score",
  scopes: ["overall", "horizon"],
  compute(cohort) {
    const events = getEventProbabilities(cohort);
    return events && fromProportion(toEstimate(estimateBrierScore(events)));
  },
  pool: poolRandomEffects(fromProportion, HETEROGENEITY_PRIOR_SCALE.brierScore),
  difference: {
    scopes: ["overall", "horizon"],
    compute(cohort, reference) {
      const [events, others] = [cohort, reference].map(getEventProbabilities);
      if (!events || !others) return null;
      const difference = events.estimateMean(
        (patient, status) =>
          computeSquaredError(events, patient, status) -
          computeSquaredError(others, patient, status),
      );
      return fromEstimate(inflateVariance(toEstimate(difference), cohort.varianceInflation));
    },
    pool: poolRandomEffects(fromEstimate, HETEROGENEITY_PRIOR_SCALE.brierDifference),
  },
};

/** 1 minus the ratio of the Brier score to that of the test cohort's own Kaplan-Meier estimate. */
export const scaledBrierScoreMetric: Metric = {
  name: "scaled_brier_score",
  label: "Scaled Brier score",
  scopes: ["overall", "horizon"],
  compute(cohort) {
    const events = getEventProbabilities(cohort);
    if (!events) return null;
    const [score, rate] = [estimateBrierScore(events), events.estimateMean((_, status) => status)];
    const nullScore = rate.value * (1 - rate.value);
    const ratio = score.value / nullScore;
    const influences = score.influences.map(
      (influence, patient) =>
        (ratio * (1 - 2 * rate.value) * rate.influences[patient] - influence) / nullScore,
    );
    const estimate = toEstimate({ value: 1 - ratio, influences });
    return fromEstimate(inflateVariance(estimate, cohort.varianceInflation));
  },
  pool: poolRandomEffects(fromEstimate, HETEROGENEITY_PRIOR_SCALE.brierScore),
};
