import type { AbsoluteRisk } from "@metafactor/calibration";
import type { OutcomeCoding, SurvivalOutcomes } from "@metafactor/evaluation";
import type { Estimate } from "@metafactor/inference";
import type { ClinicalData, RandomSignatures, TreatmentEffect } from "@metafactor/validation";

/** The patients of one study who have both a risk score and an outcome. */
export interface ScoredCohort
  extends Pick<ClinicalData, "covariates" | "treatment">, OutcomeCoding {
  risk: Float64Array;
  absoluteRisk?: AbsoluteRisk;
  /** A binary outcome has the time 1 for every patient, so that C is the area under the ROC curve. */
  outcomes: SurvivalOutcomes;
  hasTimes: boolean;
  /** Multiplies the variance of every estimate that depends on `risk`. Above 1 in cross-validation. */
  varianceInflation: number;
  /** Set in the scope `horizon`. */
  horizonYears?: number;
  isSubgroup?: boolean;
  /** Set in the scope `treatment`. */
  treatmentEffect?: TreatmentEffect;
  /** The event-free follow-up that makes an outcome good. */
  goodOutcomeYears: number;
  coverage: number;
  geneCount: number;
  randomSignatures?: RandomSignatures;
}

export interface MetricValue {
  /** NaN if the data leave it undefined. */
  value: number;
  /** For a ratio, that of its logarithm. */
  standardError?: number;
  /** The 95% confidence interval. */
  lower?: number;
  upper?: number;
  pValue?: number;
  /** I², in a pooled value. */
  heterogeneity?: number;
  /** The value on the scale on which it is pooled: for a ratio, its logarithm. */
  estimate?: Estimate;
  /** By default, those of the cohort. `events` counts the unfavourable outcomes. */
  patients?: number;
  events?: number;
  /** The names of the covariates that the value is adjusted for. */
  covariates?: string[];
  /** In the scope `treatment`: the arm, followed by the reference arm of an interaction. */
  arms?: string[];
}

export type CohortValue = MetricValue & { cohort: ScoredCohort; patients: number; events: number };

/** Combines the values of one or more studies. */
export type PoolFunction = (values: CohortValue[]) => MetricValue | null;

/**
 * `overall` is a method's risk score in a whole study, `subgroup` the same in each clinical subgroup,
 * and `horizon` the same up to each horizon. `component` is each score that the risk score combines.
 * `treatment` is each treatment arm and each pair of arms.
 */
export type MetricScope = "overall" | "subgroup" | "horizon" | "component" | "treatment";

export interface Metric {
  /** Its name in the column `metric`. */
  name: string;
  /** Its heading in the report and the explorer. */
  label: string;
  /** Replaces `label` if all outcomes are binary. */
  binaryLabel?: string;
  scopes: MetricScope[];
  /** Null gives no row. */
  compute(cohort: ScoredCohort): MetricValue | null;
  /** Without it, the metric has no pooled row. */
  pool?: PoolFunction;
  /** Whether it has only the pooled row. */
  isPooledOnly?: boolean;
  /** The paired difference between `cohort` and `reference`, which has another method's predictions for the same patients. */
  difference?: {
    /** By default, `overall` alone. */
    scopes?: ("overall" | "horizon")[];
    compute(cohort: ScoredCohort, reference: ScoredCohort): MetricValue | null;
    pool: PoolFunction;
  };
}
