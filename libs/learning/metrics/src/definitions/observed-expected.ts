import { toEstimate } from "@metafactor/calibration";
import { HETEROGENEITY_PRIOR_SCALE } from "@metafactor/inference";
import type { Metric } from "@metafactor/learning";
import { computeMean } from "@metafactor/matrix";
import { getEventProbabilities } from "../event-probabilities";
import { fromLogRatio, poolRandomEffects } from "../values";

/** The Kaplan-Meier probability of an event over the mean predicted one, with Greenwood's standard error. */
export const observedExpectedMetric: Metric = {
  name: "observed_expected",
  label: "Observed/expected events",
  scopes: ["overall", "horizon"],
  compute(cohort) {
    const events = getEventProbabilities(cohort);
    if (!events) return null;
    const observed = toEstimate(events.estimateMean((_, status) => status));
    return fromLogRatio({
      value: Math.log(observed.value / computeMean(events.predicted)),
      standardError: observed.standardError / observed.value,
    });
  },
  pool: poolRandomEffects(fromLogRatio, HETEROGENEITY_PRIOR_SCALE.calibration),
};
