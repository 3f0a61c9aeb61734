// Result types of the signature comparisons. Studies are in the order in which they were pooled.
import type { KaplanMeierCurve, OutcomeCounts, SurvivalComparison } from "@metafactor/evaluation";
import type { RatioEstimate } from "@metafactor/inference";
import type { Classifier, PoolingScale } from "./types";

/** A comparison of the high-risk group with the low-risk group. */
export interface GroupComparison {
  counts: OutcomeCounts;
  /** NaN if an outcome class that it needs is empty. */
  errorRates: Record<"plain" | "balanced", number>;
  oddsRatio: RatioEstimate | null;
  /** Among patients with follow-up times; null unless both groups have some. */
  survival: SurvivalComparison | null;
}

export interface TestedSignature extends Pick<Classifier, "genes" | "percentile"> {
  /** The number of its genes that are also in the meta-signature. */
  overlap: number;
  /** One comparison per study. Training studies use leave-one-out risk indices. */
  tests: GroupComparison[];
}

export interface PooledSignature extends Omit<Classifier, "indices" | "high"> {
  /** The comparison over all patients, by their leave-one-out risk indices. */
  pooled: GroupComparison;
  tests: GroupComparison[];
}

/** The meta-signature's leave-one-out groups, and the primary method's median split in held-out studies. */
export type RiskGrouping = "poe" | "heldOut";

export interface StrataComparison {
  variable: string;
  /** The indices of the studies that have the variable. */
  studies: number[];
  levels: {
    name: string;
    curve: KaplanMeierCurve;
    groups: Record<RiskGrouping, GroupComparison>;
  }[];
  /** The odds ratios adjusted with an intercept for each level in each study. */
  adjusted: Record<RiskGrouping, RatioEstimate | null>;
  /**
   * For a binary variable, the second level versus the first. `adjusted` controls for the
   * meta-signature.
   */
  own: (GroupComparison & { adjusted: RatioEstimate | null }) | null;
}

export interface MetaResults {
  pooled: Record<PoolingScale, PooledSignature>;
  /**
   * Each study's single-study signature; null if it has too few patients in either outcome class.
   */
  own: (TestedSignature | null)[];
  strata: StrataComparison[];
}
