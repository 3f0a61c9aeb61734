// Every result is plain JSON: an undefined statistic is null, never NaN or infinite.
import type { Estimate, RatioEstimate } from "@metafactor/inference";
import type { OutcomeType } from "./outcome-type";

export interface SurvivalOutcomes {
  years: ArrayLike<number>;
  /** 1 for an event, 0 for a censored time. */
  events: ArrayLike<number>;
}

export interface KaplanMeierStep {
  years: number;
  /** The number of patients at risk just before this time. */
  atRisk: number;
  events: number;
  /** The number censored at this time. If positive, a plot shows a censoring mark. */
  censored: number;
  /** The survival probability from this time until the next step. */
  survival: number;
}

export interface KaplanMeierCurve {
  patients: number;
  events: number;
  /** One step per distinct time, ascending. Survival is 1 before the first step. */
  steps: KaplanMeierStep[];
}

export interface LogRankTest {
  /** The test statistic, on one degree of freedom. */
  chiSquare: number;
  pValue: number;
}

/** Harrell's C. Above ½, higher risk scores are associated with earlier events. */
export type Concordance = Estimate;

export interface SurvivalComparison {
  low: KaplanMeierCurve;
  high: KaplanMeierCurve;
  logRank: LogRankTest | null;
  /** The hazard ratio of the high-risk group versus the low-risk group. */
  hazardRatio: RatioEstimate | null;
}

export interface MedianSplit extends SurvivalComparison {
  /** The high-risk group consists of the patients whose risk score exceeds this. */
  threshold: number;
}

export type OutcomeCounts = Record<"high" | "low", Record<"poor" | "good", number>>;

/** The vertices from (0, 0) to (1, 1), as parallel arrays. */
export interface RocCurve {
  falsePositiveRates: number[];
  sensitivities: number[];
}

export interface RiskEvaluation {
  /** The number of patients with a risk score, a time and a status. */
  patients: number;
  events: number;
  /** The number of patients with a missing risk score, time or status. */
  omitted: number;
  concordance: Concordance | null;
  /** The hazard ratio per standard deviation of the risk score in this cohort. */
  hazardRatio: RatioEstimate | null;
  logHazardRatio: Estimate | null;
  medianSplit: MedianSplit | null;
  /** This and the following are set only for a binary outcome, whose `concordance` is the AUC. */
  outcomeType?: OutcomeType;
  /** The odds ratio of the unfavourable outcome per standard deviation of the risk score. */
  oddsRatio?: RatioEstimate | null;
  logOddsRatio?: Estimate | null;
  rocCurve?: RocCurve | null;
}
