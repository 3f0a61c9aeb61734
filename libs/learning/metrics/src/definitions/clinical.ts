// What a risk score adds to the clinical covariates, in Cox or logistic models that are fitted to the test cohort.
import { type Estimate, HETEROGENEITY_PRIOR_SCALE } from "@metafactor/inference";
import type {
  CohortValue,
  Metric,
  MetricValue,
  PoolFunction,
  ScoredCohort,
} from "@metafactor/learning";
import { hasVariation } from "@metafactor/matrix";
import { type IncrementalValue, computeIncrementalValue } from "@metafactor/validation";
import { fromEstimate, fromLogRatio, fromProportion, poolRandomEffects } from "../values";

/** The metrics of this file share one set of fits. */
const fitCache = new WeakMap<ScoredCohort, IncrementalValue | null>();

function defineClinicalMetric(
  name: string,
  label: string,
  getValue: (gain: IncrementalValue) => MetricValue | null | undefined,
  pool: PoolFunction,
): Metric {
  const compute = (cohort: ScoredCohort) => {
    const { risk, covariates, outcomes, hasTimes, varianceInflation, geneCount } = cohort;
    // A model without genes is the covariates themselves.
    const gain = fitCache.getOrInsertComputed(cohort, () =>
      geneCount > 0 && hasVariation(risk)
        ? computeIncrementalValue(risk, covariates, outcomes, varianceInflation, hasTimes)
        : null,
    );
    const value = gain && getValue(gain);
    if (!value) return null;
    return { ...value, patients: gain.patients, events: gain.events, covariates: gain.covariates };
  };
  const binaryLabel = label.replace(/\bC\b/, "AUC");
  return { name, label, binaryLabel, scopes: ["overall"], compute, pool };
}

function fromAdjustedRatio(logRatio: Estimate | undefined, pValue: number) {
  const ratio = logRatio && fromLogRatio(logRatio);
  return ratio && { ...ratio, pValue };
}

// A risk score that adds nothing has a gain with almost no error, so inverse variances would bias the pool.
const getEventCount = ({ events }: CohortValue) => events;
const {
  concordance: concordanceScale,
  gain: gainScale,
  logHazardRatio: ratioScale,
} = HETEROGENEITY_PRIOR_SCALE;

export const clinicalMetrics = [
  defineClinicalMetric(
    "clinical_concordance",
    "C of covariates fitted to the test cohort",
    ({ clinical }) => fromProportion(clinical),
    poolRandomEffects(fromProportion, concordanceScale, getEventCount),
  ),
  defineClinicalMetric(
    "combined_concordance",
    "C with covariates, fitted to the test cohort",
    ({ combined }) => fromProportion(combined),
    poolRandomEffects(fromProportion, concordanceScale, getEventCount),
  ),
  defineClinicalMetric(
    "concordance_gain",
    "ΔC over the within-cohort clinical model",
    ({ difference }) => ({ ...fromEstimate(difference), pValue: undefined }),
    (values) => ({
      ...poolRandomEffects(fromEstimate, gainScale, getEventCount)(values)!,
      pValue: undefined,
    }),
  ),
  defineClinicalMetric(
    "adjusted_hazard_ratio",
    "Adjusted hazard ratio per SD",
    ({ logHazardRatio, pValue }) => fromAdjustedRatio(logHazardRatio, pValue),
    poolRandomEffects(fromLogRatio, ratioScale),
  ),
  defineClinicalMetric(
    "adjusted_odds_ratio",
    "Adjusted odds ratio per SD",
    ({ logOddsRatio, pValue }) => fromAdjustedRatio(logOddsRatio, pValue),
    poolRandomEffects(fromLogRatio, HETEROGENEITY_PRIOR_SCALE.logOddsRatio),
  ),
  defineClinicalMetric(
    "cross_validated_clinical_concordance",
    "C of the within-cohort clinical model, cross-validated",
    ({ standalone }) => standalone && fromProportion(standalone.concordance),
    poolRandomEffects(fromProportion, concordanceScale),
  ),
  defineClinicalMetric(
    "concordance_against_clinical",
    "ΔC against the within-cohort clinical model",
    ({ standalone }) => standalone && fromEstimate(standalone.difference),
    poolRandomEffects(fromEstimate, concordanceScale),
  ),
];
