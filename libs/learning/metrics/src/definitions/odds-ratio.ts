import { splitAtMedian } from "@metafactor/classifier";
import {
  computeLogisticOddsRatio,
  countOutcomes,
  inflateRatioVariance,
  computeOddsRatio,
} from "@metafactor/evaluation";
import { HETEROGENEITY_PRIOR_SCALE } from "@metafactor/inference";
import type { Metric } from "@metafactor/learning";
import { hasVariation, toStandardized } from "@metafactor/matrix";
import { fromLogRatio, fromRatio, poolRandomEffects } from "../values";

/** Of a poor outcome as Shen et al. define it, above against below the median risk score. */
export const oddsRatioMetric: Metric = {
  name: "odds_ratio",
  label: "Odds ratio, median split",
  scopes: ["overall"],
  compute({ risk, outcomes: { years, events }, hasTimes, goodOutcomeYears, varianceInflation }) {
    if (risk.length === 0) return null;
    const isPoor = Array.from(events, (event, patient) =>
      hasTimes && event === 0 && years[patient] < goodOutcomeYears ? NaN : event,
    );
    const ratio = computeOddsRatio(countOutcomes(splitAtMedian(risk, events), isPoor));
    return fromRatio(inflateRatioVariance(ratio, varianceInflation));
  },
};

/** Of the unfavourable class of a binary outcome, so that a useful risk score has a ratio above 1. */
export const logisticOddsRatioMetric: Metric = {
  name: "odds_ratio_per_sd",
  label: "Odds ratio per SD",
  scopes: ["overall", "component"],
  compute({ risk, outcomes, hasTimes, varianceInflation }) {
    if (hasTimes || !hasVariation(risk)) return null;
    const ratio = computeLogisticOddsRatio(toStandardized(risk), outcomes);
    return fromRatio(inflateRatioVariance(ratio, varianceInflation));
  },
  pool: poolRandomEffects(fromLogRatio, HETEROGENEITY_PRIOR_SCALE.logOddsRatio),
};
