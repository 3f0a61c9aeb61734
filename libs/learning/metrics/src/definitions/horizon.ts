import {
  computeTimeDependentAuc,
  computeMedianSplit,
  estimateSurvivalAt,
} from "@metafactor/evaluation";
import type { Metric } from "@metafactor/learning";

export const areaUnderCurveMetric: Metric = {
  name: "auc",
  label: "Time-dependent AUC",
  scopes: ["horizon"],
  compute({ risk, outcomes, horizonYears }) {
    const value = computeTimeDependentAuc(risk, outcomes, horizonYears!);
    return value === null ? null : { value };
  },
};

/** The Kaplan-Meier estimates of the patients below and above the median risk score. */
export const groupSurvivalMetrics = (["low", "high"] as const).map((group): Metric => ({
  name: `${group}_risk_survival`,
  label: `Survival, ${group}-risk group`,
  scopes: ["horizon"],
  compute({ risk, outcomes, horizonYears }) {
    const estimate = estimateSurvivalAt(computeMedianSplit(risk, outcomes)[group], horizonYears!);
    return estimate && { value: estimate.survival, lower: estimate.lower, upper: estimate.upper };
  },
}));
