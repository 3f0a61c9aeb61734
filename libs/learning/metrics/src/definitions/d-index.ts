import { computeCoxHazardRatio, inflateRatioVariance } from "@metafactor/evaluation";
import { HETEROGENEITY_PRIOR_SCALE, computeNormalQuantile } from "@metafactor/inference";
import type { Metric } from "@metafactor/learning";
import { computeRanks, hasVariation } from "@metafactor/matrix";
import { fromLogRatio, fromRatio, poolRandomEffects } from "../values";

/** The distance between the means of the two halves of a standard normal distribution. */
const KAPPA = Math.sqrt(8 / Math.PI);

/** Royston and Sauerbrei (2004): the hazard ratio between the upper and lower halves, from ranks alone. */
export const dIndexMetric: Metric = {
  name: "d_index",
  label: "D index",
  scopes: ["overall"],
  compute({ risk, outcomes, hasTimes, varianceInflation }) {
    if (!hasTimes || !hasVariation(risk)) return null;
    // Blom's approximation of the expected normal order statistics. Ranks start at 0.
    const scores = computeRanks(risk).map(
      (rank) => computeNormalQuantile((rank + 5 / 8) / (risk.length + 1 / 4)) / KAPPA,
    );
    return fromRatio(
      inflateRatioVariance(computeCoxHazardRatio(scores, outcomes), varianceInflation),
    );
  },
  pool: poolRandomEffects(fromLogRatio, KAPPA * HETEROGENEITY_PRIOR_SCALE.logHazardRatio),
};
