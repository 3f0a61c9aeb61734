import type { ClassifierSettings, MetaResults } from "@metafactor/classifier";
import type { ModelTerm } from "@metafactor/covariates";
import type {
  Concordance,
  EnrichmentResult,
  OutcomeType,
  RiskEvaluation,
} from "@metafactor/evaluation";
import type { FactorFit, FactorSettings, SearchSettings } from "@metafactor/factor";
import type { RatioEstimate } from "@metafactor/inference";
import type { MetricIndex } from "@metafactor/learning";
import type { Matrix } from "@metafactor/matrix";
import type { ConvergenceDiagnostics } from "@metafactor/mcmc";
import type { QualityMetrics } from "@metafactor/normalize";
import type { ScoreCoverage } from "@metafactor/projection";
import type { RegressionFit, RegressionSettings } from "@metafactor/regression";
import type { SurvivalFit, SurvivalSettings, TrainingSummary } from "@metafactor/survival";
import type { ValidationResult, ScreenedPair } from "@metafactor/validation";

/** The results of an analysis. The property of a stage that did not run is unset. */
export interface ReportData {
  name: string;
  studies: ReportStudy[];
  experiments?: ReportExperiment[];
  /** Signatures × samples, in the factors' studies or, without factors, in every cohort. */
  tumourScores?: { study: string; scores: Matrix }[];
  factors?: ReportFactors;
  survival?: ReportSurvival;
  validations?: ReportValidation[];
  meta?: ReportMetaSignature;
  geneLists?: { name: string; description: string; warnings: string[] }[];
  duplicates?: ScreenedPair[];
  appraisals?: ValidationResult[];
  metrics?: MetricIndex;
  enrichment?: EnrichedList[];
  provenance: Provenance;
}

/** `ReportData` in which the results of `Stage` are present. */
export type ReportDataWith<Stage extends keyof ReportData> = ReportData &
  Required<Pick<ReportData, Stage>>;

export interface ReportStudy {
  name: string;
  samples: number;
  /** The number of rows in the expression file. */
  features: number;
  /** The number of rows that were analysed. */
  rows: number;
  /** The number of missing values that were imputed. */
  gaps: number;
  /** `reason` follows the count: "12 without a symbol". */
  dropped: { reason: string; count: number }[];
  controls: number;
  /** A description of each preprocessing step. */
  normalization?: string[];
  quality?: QualityMetrics;
  outcome?: { known: number; events: number };
  /** The name of the endpoint, such as "overall survival". */
  endpoint?: string;
  /** Set only for a binary outcome. */
  outcomeType?: OutcomeType;
  /** Sentences that do not name the study. */
  warnings: string[];
}

export interface ReportExperiment {
  study: string;
  /** The columns of `fit` that are signatures; the others are adjustments and controls. */
  terms: string[];
  fit: RegressionFit;
  convergence: ConvergenceDiagnostics;
  /** The gene symbol of each row of `fit`. If it is null, the row id is shown. */
  symbols?: (string | null)[];
  /** Terms × samples. */
  scores: Matrix;
  /** The experimental group of each sample. */
  groups: string[];
  /** The factors projected back onto the samples of `scores`. A row with low coverage is NaN. */
  factorScores?: Matrix;
}

export interface ReportFactors {
  study: string;
  pooled?: { studies: string[]; scale: "standardized" | "poe" };
  /** The diagnostics of each study's POE model, if the studies were pooled on that scale. */
  poe?: { name: string; convergence: ConvergenceDiagnostics }[];
  fit: FactorFit;
  convergence: ConvergenceDiagnostics;
  /** The gene symbol of each row of `fit.loadings`. If it is null, the row id is shown. */
  symbols?: (string | null)[];
  /** The rows of `fit.loadings` that are signature scores, not genes. */
  signatures: string[];
  /** The inclusion probability above which a gene counts as loading on a factor. */
  threshold: number;
}

export interface ReportSurvival {
  study: string;
  /** The search over factors and signature scores only. This is the model that is validated. */
  expression: SurvivalResult;
  /** The search with the clinical covariates as additional candidates, if there are any. */
  clinical?: SurvivalResult;
}

export interface SurvivalResult {
  fit: SurvivalFit;
  training: TrainingSummary;
}

export interface ReportValidation {
  study: string;
  /** The number of folds, if this is the cross-validated training study. */
  folds?: number;
  /** The performance of the risk score; null without an outcome or a survival model. */
  risk: RiskEvaluation | null;
  /** Each factor and signature. `evaluation` is null if it is set to NA or there is no outcome. */
  scores: (ScoreCoverage & { evaluation: RiskEvaluation | null })[];
}

export interface HeldOutMethod {
  method: string;
  description: string;
  meanConcordance: Concordance | null;
  /** In the order of `ReportMetaSignature.studies`. The odds ratio is that of the median split. */
  studies: { evaluation: RiskEvaluation; oddsRatio: RatioEstimate | null; coverage: number }[];
}

export interface PanelSummary {
  /** The mean C in the test patients, for each number of genes. */
  sizes: { size: number; value: number; standardError?: number; lower?: number; upper?: number }[];
  /** Every gene of any split's panel, with the fraction of the splits that selected it. */
  selections: { gene: string; frequency: number }[];
  splitCount: number;
}

export interface ReportMetaSignature {
  /** Present if there is one study, in which case `heldOut` has cross-validated results. */
  crossValidation?: { folds: number; repeats: number };
  commonGenes: number;
  allGenes: number;
  studies: { name: string }[];
  /** The terms of the methods `clinical` and `combined`. */
  covariateModels?: { method: string; terms: ModelTerm[] }[];
  /** The primary method comes first. */
  heldOut: HeldOutMethod[];
  /** The primary model's genes by absolute weight. `studies` counts the studies that measured each. */
  modelGenes: { name: string; weight: number; studies: number }[];
  /** Present if the method `panel` is selected. `genes` are those of the saved panel. */
  panel?: PanelSummary & { genes: { name: string; weight: number; frequency: number }[] };
  /** The factor model of the method `factors`, with the survival search of all studies. */
  factors?: ReportFactors & { shared: boolean; survival?: SurvivalFit };
  /** Present if the method `poe` is selected. */
  shen?: ReportShenResults;
  warnings: string[];
}

export interface ReportShenResults {
  commonGenes: number;
  settings: ClassifierSettings;
  results: MetaResults;
  studies: {
    name: string;
    /** For each tumour 1, 0, or NaN if its outcome is neither poor nor good. */
    poor: Float64Array;
    convergence: ConvergenceDiagnostics;
    /** The signature's genes × the tumours. */
    poe: Matrix;
    expression: Matrix;
  }[];
  /** The symbol of each gene of the signature. */
  symbols: string[];
}

/** One gene list against one collection. Of the `tested` sets, only those with P < 0.05 are included. */
export interface EnrichedList extends EnrichmentResult {
  kind: "signature" | "factor" | "meta-signature";
  name: string;
  collection: string;
  tested: number;
}

export interface Provenance {
  version: string;
  seed: number;
  /** A tree of JSON values, with defaults filled in. */
  settings: RunSettings;
  studies: { name: string; version: string }[];
  inputs: { file: string; sha256: string }[];
}

/** The subset of a run's settings that the Methods section reads. */
export interface RunSettings {
  joinBy: "symbol" | "feature";
  studies: {
    name: string;
    select: { column: string; values: string[] }[];
    filter: { minMedian?: number; minRange?: number };
    outcome?: { censorAt?: number; unit?: string; endpoint?: string };
  }[];
  signatures: { study: string; adjustFor: string[]; settings: RegressionSettings }[];
  factors?: {
    studies: string[];
    anchors: string[];
    settings: FactorSettings;
    search: SearchSettings;
  };
  survival?: { covariates: string[]; settings: SurvivalSettings };
  validation?: { treatment?: string };
  metaSignature?: object;
  [other: string]: unknown;
}
