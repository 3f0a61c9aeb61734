import { computeCoxHazardRatio, inflateRatioVariance } from "@metafactor/evaluation";
import { HETEROGENEITY_PRIOR_SCALE } from "@metafactor/inference";
import type { Metric } from "@metafactor/learning";
import { toStandardized, hasVariation } from "@metafactor/matrix";
import { fromLogRatio, fromRatio, poolRandomEffects } from "../values";

export const hazardRatioMetric: Metric = {
  name: "hazard_ratio",
  label: "Hazard ratio per SD",
  scopes: ["overall", "component"],
  compute({ risk, outcomes, hasTimes, varianceInflation }) {
    if (!hasTimes || !hasVariation(risk)) return null;
    const ratio = computeCoxHazardRatio(toStandardized(risk), outcomes);
    return fromRatio(inflateRatioVariance(ratio, varianceInflation));
  },
  pool: poolRandomEffects(fromLogRatio, HETEROGENEITY_PRIOR_SCALE.logHazardRatio),
};
