import { estimateSlope } from "@metafactor/calibration";
import { inflateVariance } from "@metafactor/evaluation";
import { computeWaldPValue, type Estimate, HETEROGENEITY_PRIOR_SCALE } from "@metafactor/inference";
import type { Metric, MetricValue } from "@metafactor/learning";
import { getLinearPredictor } from "../event-probabilities";
import { fromEstimate, poolRandomEffects } from "../values";

/** The P value tests a slope of 1. */
function fromSlope(slope: Estimate): MetricValue {
  return {
    ...fromEstimate(slope),
    pValue: computeWaldPValue({ ...slope, value: slope.value - 1 }),
  };
}

/** The Cox or logistic coefficient of the calibrated linear predictor. Below 1, predictions are too extreme. */
export const calibrationSlopeMetric: Metric = {
  name: "calibration_slope",
  label: "Calibration slope",
  scopes: ["overall"],
  compute(cohort) {
    const predictor = getLinearPredictor(cohort);
    const slope = predictor && estimateSlope(predictor, cohort.outcomes, cohort.hasTimes);
    return slope ? fromSlope(inflateVariance(slope, cohort.varianceInflation)) : null;
  },
  pool: poolRandomEffects(fromSlope, HETEROGENEITY_PRIOR_SCALE.calibration),
};
