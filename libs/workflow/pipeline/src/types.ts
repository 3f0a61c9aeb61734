import type { ClassifierSettings, MetaResults } from "@metafactor/classifier";
import type { Concordance, RiskEvaluation } from "@metafactor/evaluation";
import type { FactorSummary } from "@metafactor/factor";
import type { RatioEstimate } from "@metafactor/inference";
import type { FactorSpace, TrainedModel } from "@metafactor/learning";
import type { PooledMetric, ResamplingResult } from "@metafactor/metrics";
import type { Matrix } from "@metafactor/matrix";
import type { ConvergenceDiagnostics, McmcResult } from "@metafactor/mcmc";
import type { PoeFit } from "@metafactor/poe";
import type { ScoreCoverage, Projection } from "@metafactor/projection";
import type { RegressionFit } from "@metafactor/regression";
import type { EnrichedList, PanelSummary, Provenance } from "@metafactor/report";
import type {
  FactorCohort,
  PooledStudy,
  PreparedList,
  PreparedStudy,
  StudySummary,
} from "@metafactor/study";
import type { SurvivalFit, TrainingSummary } from "@metafactor/survival";
import type { Ref } from "@metafactor/task";
import type { ValidationResult, ScreenedPair } from "@metafactor/validation";
import type { StudyEndpoint } from "@metafactor/messages";

export interface ExperimentResult extends McmcResult<RegressionFit> {
  study: string;
  terms: string[];
  /** Terms × features. */
  weights: Ref<Matrix>;
}

export interface FactorModel extends FactorSpace {
  /** The cohort's name. */
  study: string;
  cohort: FactorCohort;
  /** The convergence of each study's POE fit, if the studies were pooled on the poe scale. */
  poe: { name: string; convergence: ConvergenceDiagnostics }[];
  /** The inclusion probability above which a gene counts as loading on a factor. */
  threshold: number;
}

export interface SurvivalAverage {
  fit: Ref<SurvivalFit>;
  training: Ref<TrainingSummary>;
}

export interface SurvivalResults {
  /** The model average with any clinical covariates as further candidates. */
  clinical: SurvivalAverage;
  /** The model average from expression alone, which is validated and saved. */
  expression: SurvivalAverage;
}

/** A method fitted to all of its training `studies`. */
export interface FittedMethod extends TrainedModel {
  method: string;
  learner: string;
  isComparator: boolean;
  studies: string[];
}

/** The factors on which the method `factors` is fitted. */
export interface PooledFactors extends FactorSpace {
  /** Whether these are the analysis's own factors. */
  shared: boolean;
  threshold: number;
  /** The Weibull model search over the factors, in the pooled studies that have follow-up times, if any do. */
  survival?: Ref<SurvivalFit>;
}

/** For every gene of any pooled study: its pooled Cox score statistic, and how many studies measure it. */
export interface GeneStatistics {
  genes: string[];
  coxScores: Float64Array;
  studyCounts: Float64Array;
}

export interface CrossValidation {
  folds: number;
  repeats: number;
}

export interface MetaSignature {
  /** Present if there is one study. It then takes the place of leave-one-study-out validation. */
  crossValidation?: CrossValidation;
  /** The names of the tested methods. The first is the primary method, which the findings describe. */
  methods: string[];
  studies: PooledStudy[];
  /** The endpoint of each study, or null if it is unknown. */
  endpoints: (string | null)[];
  commonGenes: number;
  allGenes: number;
  settings: ClassifierSettings;
  geneStatistics: Ref<GeneStatistics>;
  /** The validation studies that have none of the pooled studies' genes. */
  untestedStudies: string[];
  /** Whether `validation.folds` exceeds the number of folds that the pooled studies have events for. */
  hasTooManyFolds: boolean;
  /** Present if the method `poe` is selected. `poe` has each study's fit. */
  shen?: { poe: McmcResult<PoeFit>[]; results: Ref<MetaResults> };
  /** Present if the method `panel` is selected. */
  panel?: Ref<PanelSummary>;
  /** A string is the reason why the method `factors` was skipped. */
  factors?: PooledFactors | string;
}

/** All results of an analysis, as blob references. */
export interface AnalysisResults extends FactorAnalysisResults {
  studies: PreparedStudy[];
  /** The endpoint of each study that has an outcome. */
  endpoints: StudyEndpoint[];
  meta?: MetaSignature;
  geneLists: PreparedList[];
  duplicates: Ref<ScreenedPair[]>;
  models: FittedMethod[];
  resamplings: ResamplingResult[];
  /** The first entry of a study and name is that of the stored scores. */
  apparentPerformance: Ref<{ study: string; name: string; evaluation: RiskEvaluation }[]>[];
  appraisalSettings: Pick<ValidationResult, "horizonYears" | "randomSignatures">;
  /** The enrichment results of each gene set collection. */
  enrichment: Ref<EnrichedList[]>[];
}

export interface FactorAnalysisResults {
  experiments: ExperimentResult[];
  /** Terms × samples, on each study's own scale. */
  signatureScores: { study: string; scores: Ref<Matrix> }[];
  factors?: FactorModel;
  survival?: SurvivalResults;
  /** The factor scores projected onto each experiment. */
  backProjections: { study: string; projection: Ref<Projection> }[];
}

export type ConvergenceSummary = Pick<
  ConvergenceDiagnostics,
  "converged" | "chains" | "sweeps" | "share"
>;

export type RiskSummary = Pick<
  RiskEvaluation,
  "patients" | "events" | "concordance" | "hazardRatio" | "outcomeType" | "oddsRatio"
>;

export interface ResultSummary {
  studies: (StudyEndpoint & Omit<StudySummary, "warnings" | "description">)[];
  signatures: { study: string; term: string; genes: number; convergence: ConvergenceSummary }[];
  factors?: {
    study: string;
    variables: number;
    factors: FactorSummary[];
    convergence: ConvergenceSummary;
  };
  /** The most probable covariates of each average. */
  survival?: Record<keyof SurvivalResults, { covariate: string; probability: number }[]>;
  validation: ({
    study: string;
    samples: number;
    folds?: number;
    withheld: ScoreCoverage["name"][];
  } & RiskSummary)[];
  /** The factor model's mean C over the external cohorts or, without any, over the cross-validated ones. */
  meanConcordance: number | null;
  appraisals: ValidationResult[];
  /** The terminal's sentences for each entry of `appraisals`. Absent from runs that release 0.1.0 stored. */
  conclusions?: { test: ValidationResult["test"]; method?: string; sentences: string[] }[];
  /** The pooled rows of `metrics.tsv`. Absent from runs that release 0.1.0 stored. */
  metrics?: PooledMetric[];
  /** For each screened pair of studies, the count of duplicate sample pairs. */
  duplicates: { studies: [string, string]; genes: number; pairs: number }[];
  metaSignature?: {
    /** Present if there is one study, in which case `heldOut` has cross-validated results. */
    crossValidation?: CrossValidation;
    commonGenes: number;
    allGenes: number;
    studies: {
      name: string;
      poor: number;
      good: number;
      leftOut: number;
      /** The convergence of the study's POE fit, if the method `poe` is selected. */
      convergence?: ConvergenceSummary;
    }[];
    heldOut: {
      method: string;
      meanConcordance: Concordance | null;
      studies: { study: string; concordance: Concordance | null }[];
    }[];
    /** The signature of Shen et al. on the poe scale. Its size and cutoff were tuned on the patients of the odds ratio. */
    signature?: { genes: number; percentile: number; optimisticOddsRatio: RatioEstimate | null };
  };
  /** The leading set of each gene list in each collection, if it is significant. */
  enrichment: { list: string; collection: string; set: string; falseDiscoveryRate: number }[];
}

export interface ResultFile {
  /** A relative path. User-supplied names must be sanitised with `fileNames`. */
  path: string;
  content: Ref<Uint8Array>;
}

export interface AnalysisOutput {
  files: ResultFile[];
  headlines: ResultSummary;
  provenance: Provenance;
  /** The study names that resolve to this run's versions once it has finished. */
  definedStudies: string[];
  warnings: string[];
}
