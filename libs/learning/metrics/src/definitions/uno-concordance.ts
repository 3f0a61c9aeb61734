import {
  computeConcordance,
  computeConcordanceDifference,
  computeUnoWeights,
  inflateVariance,
} from "@metafactor/evaluation";
import { HETEROGENEITY_PRIOR_SCALE } from "@metafactor/inference";
import type { Metric } from "@metafactor/learning";
import { fromEstimate, fromProportion, poolRandomEffects } from "../values";

/** C up to the horizon, weighted so that it does not depend on the censoring distribution (Uno et al. 2011). */
export const unoConcordanceMetric: Metric = {
  name: "uno_concordance",
  label: "Uno's C",
  scopes: ["horizon"],
  compute({ risk, outcomes, horizonYears, varianceInflation }) {
    const estimate = computeConcordance(risk, outcomes, computeUnoWeights(outcomes, horizonYears!));
    return estimate && fromProportion(inflateVariance(estimate, varianceInflation));
  },
  pool: poolRandomEffects(fromProportion, HETEROGENEITY_PRIOR_SCALE.concordance),
  difference: {
    scopes: ["horizon"],
    compute({ risk, outcomes, horizonYears, varianceInflation }, reference) {
      const weights = computeUnoWeights(outcomes, horizonYears!);
      const difference = computeConcordanceDifference(risk, reference.risk, outcomes, weights);
      return difference && fromEstimate(inflateVariance(difference, varianceInflation));
    },
    pool: poolRandomEffects(fromEstimate, HETEROGENEITY_PRIOR_SCALE.concordance),
  },
};
