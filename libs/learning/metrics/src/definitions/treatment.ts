import { inflateVariance } from "@metafactor/evaluation";
import { HETEROGENEITY_PRIOR_SCALE } from "@metafactor/inference";
import type { Metric } from "@metafactor/learning";
import { computeSum } from "@metafactor/matrix";
import { fromLogRatio, poolRandomEffects } from "../values";

function defineTreatmentMetric(term: "arm" | "interaction", ratio: "hazard" | "odds"): Metric {
  const { logHazardRatio, logOddsRatio } = HETEROGENEITY_PRIOR_SCALE;
  const pool = poolRandomEffects(fromLogRatio, ratio === "hazard" ? logHazardRatio : logOddsRatio);
  return {
    name: `${term}_${ratio}_ratio`,
    label: term === "arm" ? `The arm's ${ratio} ratio per SD` : `Ratio of ${ratio} ratios per SD`,
    scopes: ["treatment"],
    compute({ treatmentEffect, outcomes, hasTimes, varianceInflation }) {
      const { arm, referenceArm, logRatio, patients } = treatmentEffect!;
      if (hasTimes !== (ratio === "hazard")) return null;
      if ((referenceArm === undefined) !== (term === "arm")) return null;
      const value = fromLogRatio(inflateVariance(logRatio, varianceInflation));
      const events = computeSum(patients.map((patient) => outcomes.events[patient]));
      const arms = referenceArm === undefined ? [arm] : [arm, referenceArm];
      return value && { ...value, arms, patients: patients.length, events };
    },
    pool(values) {
      const pooled = pool(values);
      return pooled && { ...pooled, arms: values[0].arms };
    },
  };
}

/** The risk score's effect in each arm, and the ratio of those effects in each pair of arms. */
export const treatmentMetrics = (["hazard", "odds"] as const).flatMap((ratio) => [
  defineTreatmentMetric("arm", ratio),
  defineTreatmentMetric("interaction", ratio),
]);
