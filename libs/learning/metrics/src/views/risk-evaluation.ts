import type { RiskEvaluation } from "@metafactor/evaluation";
import type { RatioEstimate } from "@metafactor/inference";
import type { MetricIndex, MetricValue, ScoreKey } from "@metafactor/learning";

export function toRatioEstimate(row: MetricValue | undefined): RatioEstimate | null {
  return row
    ? { ratio: row.value, lower: row.lower!, upper: row.upper!, pValue: row.pValue! }
    : null;
}

/** The rows and curves of one score in one study. `sampleCount` counts the samples that were scored. */
export function getRiskEvaluation(
  index: MetricIndex,
  key: ScoreKey,
  sampleCount: number,
): RiskEvaluation {
  const row = index.getRow({ ...key, metric: "concordance" })!;
  const { patients, events, outcomeType } = row;
  const hazardRatio = index.getValue({ ...key, metric: "hazard_ratio" });
  const oddsRatio = index.getValue({ ...key, metric: "odds_ratio_per_sd" });
  const { split = null, rocCurve = null } = index.getCurves(key);
  return {
    patients,
    events,
    omitted: sampleCount - patients,
    concordance: row.estimate ?? null,
    hazardRatio: toRatioEstimate(hazardRatio),
    logHazardRatio: hazardRatio?.estimate ?? null,
    medianSplit: split,
    ...(outcomeType && {
      outcomeType,
      oddsRatio: toRatioEstimate(oddsRatio),
      logOddsRatio: oddsRatio?.estimate ?? null,
      rocCurve,
    }),
  };
}
