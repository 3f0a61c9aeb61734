import {
  censorAfter,
  computeCohortMean,
  computeMeanWeight,
  computeConcordance,
  computeConcordanceDifference,
  getEffectiveEventCount,
  inflateVariance,
} from "@metafactor/evaluation";
import { HETEROGENEITY_PRIOR_SCALE } from "@metafactor/inference";
import type { Metric } from "@metafactor/learning";
import { computeSum, hasVariation } from "@metafactor/matrix";
import { fromEstimate, fromProportion, poolRandomEffects } from "../values";

/** A subgroup with fewer events gets no C, whose interval would span most of 0 to 1. */
export const MIN_SUBGROUP_EVENTS = 5;

/** Harrell's C. Its row is always present, since it also gives the counts of patients and events. */
export const concordanceMetric: Metric = {
  name: "concordance",
  label: "Harrell's C",
  binaryLabel: "AUC",
  scopes: ["overall", "subgroup", "horizon", "component"],
  compute({ risk, horizonYears, isSubgroup, varianceInflation, ...cohort }) {
    const outcomes = horizonYears ? censorAfter(cohort.outcomes, horizonYears) : cohort.outcomes;
    const events = computeSum(outcomes.events);
    const type = cohort.hasTimes ? "survival" : "binary";
    const effectiveCount = getEffectiveEventCount({ patients: risk.length, events }, type);
    const isDefined = hasVariation(risk) && !(isSubgroup && effectiveCount < MIN_SUBGROUP_EVENTS);
    const estimate = isDefined ? computeConcordance(risk, outcomes) : null;
    return {
      value: NaN,
      events,
      ...(estimate && fromProportion(inflateVariance(estimate, varianceInflation))),
    };
  },
  pool: poolRandomEffects(fromProportion, HETEROGENEITY_PRIOR_SCALE.concordance),
  difference: {
    compute({ risk, outcomes, varianceInflation }, reference) {
      const difference = computeConcordanceDifference(risk, reference.risk, outcomes);
      return difference && fromEstimate(inflateVariance(difference, varianceInflation));
    },
    pool: poolRandomEffects(fromEstimate, HETEROGENEITY_PRIOR_SCALE.concordance),
  },
};

const poolEqually = poolRandomEffects(
  fromProportion,
  HETEROGENEITY_PRIOR_SCALE.concordance,
  computeMeanWeight,
);

/** The studies have equal weights, unless they have few events. */
export const meanConcordanceMetric: Metric = {
  name: "mean_concordance",
  label: "Mean C over studies",
  binaryLabel: "Mean AUC over studies",
  scopes: ["overall"],
  isPooledOnly: true,
  compute: (cohort) => concordanceMetric.compute(cohort),
  pool: (values) =>
    fromProportion({
      value: computeCohortMean(values, ({ value }) => value),
      standardError: poolEqually(values)!.standardError!,
    }),
};

/** C of a binary outcome. Its jackknife variance is DeLong's, with n in place of n − 1. */
export const binaryAucMetric: Metric = {
  ...concordanceMetric,
  name: "auc",
  label: "AUC",
  scopes: ["overall", "subgroup"],
  compute: (cohort) => (cohort.hasTimes ? null : concordanceMetric.compute(cohort)),
  difference: {
    ...concordanceMetric.difference!,
    compute: (cohort, reference) =>
      cohort.hasTimes ? null : concordanceMetric.difference!.compute(cohort, reference),
  },
};
