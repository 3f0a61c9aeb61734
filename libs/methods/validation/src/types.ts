import type {
  Concordance,
  OutcomeCoding,
  OutcomeType,
  SurvivalEstimate,
} from "@metafactor/evaluation";
import type { Estimate, PooledEstimate } from "@metafactor/inference";

/**
 * The standard clinical covariates. `age` is in years and `size` in millimeters. `node` and `er` are 1
 * if positive, and `sex` is 1 if male. NaN is missing.
 */
export type ClinicalCovariates = Partial<
  Record<"age" | "size" | "grade" | "node" | "er" | "stage" | "sex", Float64Array>
>;

/** The clinical data from a study's sample tables. NaN and null are missing values. */
export interface ClinicalData extends OutcomeCoding {
  samples: string[];
  /** The patient's id, if the study gives one, or else the sample's. */
  ids: string[];
  /** Follow-up times; all NaN for a binary outcome. */
  years: Float64Array;
  events: Float64Array;
  facts: ClinicalCovariates;
  /** Each covariate column, as one numeric variable or several indicator variables. */
  covariates: { name: string; variables: Float64Array[] }[];
  subgroups: { name: string; labels: (string | null)[] }[];
  /** Each patient's treatment arm, if the study has the column `validation.treatment`. */
  treatment?: { name: string; labels: (string | null)[] };
}

export interface DuplicateMatch {
  samples: [string, string];
  /** `both` means a correlation that is sufficient only together with matching clinical records. */
  evidence: "identical" | "expression" | "both" | "clinical";
  /** The correlation of the residual profiles. Null if the studies share too few genes. */
  correlation: number | null;
  /** The names of the clinical fields that agree. */
  agreeing: string[];
  differing: string[];
}

export interface DuplicateScreenResult {
  /** The number of genes compared. */
  genes: number;
  matches: DuplicateMatch[];
}

/** If the studies differ, each matched sample has been removed from the second study. */
export interface ScreenedPair extends DuplicateScreenResult {
  studies: [string, string];
}

/**
 * Cox or logistic models of the clinical covariates without and with the risk score, fitted to the test cohort.
 */
export interface IncrementalValue {
  covariates: string[];
  /** The number of patients with no missing covariate. */
  patients: number;
  events: number;
  clinical: Concordance;
  combined: Concordance;
  difference: Estimate;
  /** Per standard deviation of the risk score, adjusted for the covariates. */
  logHazardRatio?: Estimate;
  /** Replaces `logHazardRatio` for a binary outcome. */
  logOddsRatio?: Estimate;
  /**
   * From the likelihood ratio test in one cohort, or the Wald test of the pooled log ratio.
   */
  pValue: number;
  /** The risk score alone against the cross-validated model of the covariates alone. */
  standalone?: Omit<ComparatorResult, "name"> | null;
}

export interface ComparatorResult {
  name: string;
  concordance: Concordance;
  /** ΔC: the risk score's C minus the comparator's. */
  difference: Estimate;
  pValue: number;
}

/** The distribution of C over random signatures: its median and central 95% range. */
export interface RandomComparison {
  /** The number of genes in each random signature. Null when pooled. */
  genes: number | null;
  /** The model's C. When pooled, this and the draws are means over the cohorts. */
  observed: number;
  median: number;
  lower: number;
  upper: number;
  /** The empirical p-value: the fraction of signatures, counting the model, with at least its C. */
  pValue: number;
  /** The number of draws whose C exceeds the model's. Absent from runs stored by release 0.1.0. */
  higherCount?: number;
}

export interface HorizonResult {
  /** The number of events up to the horizon. */
  events: number;
  concordance: Concordance;
  /** This, `low` and `high` are null when pooled. The groups are split at the median risk score. */
  areaUnderCurve: number | null;
  low: SurvivalEstimate | null;
  high: SurvivalEstimate | null;
}

export interface SubgroupResult {
  variable: string;
  level: string;
  patients: number;
  events: number;
  concordance: Concordance | null;
}

export interface TreatmentInteraction {
  variable: string;
  /** `logRatio` is the score's log hazard or odds ratio in the first arm minus that in the second. */
  arms: string[];
  logRatio: Estimate;
  pValue: number;
  outcomeType?: OutcomeType;
}

/**
 * A risk score's validation results in one cohort or pooled. Undefined statistics are null or
 * absent.
 */
export interface ValidationStatistics {
  /** Set only for binary outcomes, whose `concordance` is the AUC. */
  outcomeType?: OutcomeType;
  /** For binary outcomes: of the unfavourable outcome, per standard deviation of the risk score. */
  logOddsRatio?: Estimate;
  patients: number;
  events: number;
  concordance: Concordance | null;
  gain: IncrementalValue | null;
  baselines: ComparatorResult[];
  random: RandomComparison | null;
  horizon: HorizonResult | null;
  subgroups: SubgroupResult[];
  /** Absent if there is none. */
  interactions?: TreatmentInteraction[];
}

export interface ValidationResult {
  /** Absent from runs that release 0.1.0 stored, where `test` implies it. */
  method?: string;
  test: "external" | "cross-validation" | "held-out";
  horizonYears: number;
  randomSignatures: number;
  /** Comparators whose high values predict a good outcome, and whose sign is therefore flipped. */
  reversed: string[];
  cohorts: (ValidationStatistics & { study: string })[];
  /** The pooled results; null if there is only one cohort. */
  pooled: (ValidationStatistics & { concordance: PooledEstimate | null }) | null;
}
