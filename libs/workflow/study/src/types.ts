import type { ClinicalVariable, PatientOutcomes } from "@metafactor/classifier";
import type { CovariateTable } from "@metafactor/covariates";
import type { GeneSet } from "@metafactor/evaluation";
import type { KnownOutcomes } from "@metafactor/learning";
import type { Matrix } from "@metafactor/matrix";
import type {
  DroppedFeature,
  NormalizationParameters,
  QualityMetrics,
} from "@metafactor/normalize";
import type { Ref } from "@metafactor/task";
import type { ClinicalData, DuplicateScreenResult, ScreenedPair } from "@metafactor/validation";

/** The annotation of each row of a prepared expression matrix, in row order. */
export interface GeneIdentifiers {
  /** The probe that was chosen for the row's key. */
  features: string[];
  /** Null where the probe has no symbol, or more than one. */
  symbols: (string | null)[];
  /** If ids repeat in the file: the number of earlier rows with the same id as the selected probe. */
  occurrences?: number[];
}

/** The normalisation and probes of one cohort. Each array has an entry for each of a model's genes. */
export interface PlatformMapping {
  normalization: NormalizationParameters;
  /** Null if the cohort lacks the gene. */
  features: (string | null)[];
  occurrences: number[];
}

export type StudyOutcomes = KnownOutcomes;

export interface PreparedDesign {
  /** Terms × samples, not centred: the named terms, then the columns from `adjustFor`. */
  matrix: Ref<Matrix>;
  /** The named terms, which are the matrix's first rows. */
  terms: string[];
  /** A label for each sample: the terms that it is in, or "control group". */
  groups: Ref<string[]>;
}

export interface StudySummary {
  samples: number;
  /** The number of features in the file, excluding clinical variables. */
  features: number;
  /** The number of rows of the prepared matrix. */
  rows: number;
  /** The number of imputed values in the prepared matrix. */
  gaps: number;
  /** How many features were left out, for each reason that occurred. */
  dropped: { reason: DroppedFeature["reason"]; count: number }[];
  controls: number;
  /** A description of each normalisation step. */
  normalization: string[];
  /** `events` is in the user's coding: for a favourable outcome, it counts the responders. */
  outcome?: { known: number; events: number; isBinary?: true };
  /** Warning messages, without the study name. */
  warnings: string[];
  /** The lines that `check` prints, with the design matrix. */
  description: string[];
}

/** Every matrix has the same samples as columns, in the order of the expression file. */
export interface PreparedStudy {
  name: string;
  /** Join keys × samples: filtered, imputed, without control probes, on its own scale. */
  expression: Ref<Matrix>;
  genes: Ref<GeneIdentifiers>;
  normalization: Ref<NormalizationParameters>;
  /** Controls × samples, each of mean 0 and standard deviation 1. It may have no rows. */
  controls: Ref<Matrix>;
  dropped: Ref<DroppedFeature[]>;
  quality: Ref<QualityMetrics>;
  /** Present for a study listed under `signatures`. */
  design?: PreparedDesign;
  outcomes?: Ref<StudyOutcomes>;
  /** Covariates × samples with missing values imputed, for a training cohort of the survival search. */
  covariates?: Ref<Matrix>;
  /** The column names of the sample tables. */
  columns: Ref<string[]>;
  /** The study before duplicates of other studies' patients were excluded. Absent if there were none. */
  whole?: Pick<PreparedStudy, "expression" | "summary">;
  /** The samples of normal tissue, if any are marked. */
  normals?: string[];
  /** The sample ids of each patient with several tumours. Absent if there is no such patient. */
  repeats?: string[][];
  /** For a cohort with outcomes: the result of duplicate screening within the cohort. */
  screen?: Ref<DuplicateScreenResult>;
  /** For each of the meta-signature's strata, each tumour's level or null. */
  strata?: Ref<(string | null)[][]>;
  /** Present for a training or test cohort. */
  clinical?: Ref<ClinicalData>;
  /** Present for a training or test cohort with a covariate that varies. */
  covariateTable?: Ref<CovariateTable>;
  summary: StudySummary;
}

export interface PreparedList {
  name: string;
  /** A matrix of one row, in the same format as the weights of a term. */
  weights: Ref<Matrix>;
  description: string;
  warnings: string[];
}

/** The training cohort of the factor model: one study, or several concatenated after centring each. */
export interface FactorCohort extends Pick<
  PreparedStudy,
  "name" | "expression" | "genes" | "controls" | "dropped"
> {
  /** Present for a pooled cohort. */
  members?: { name: string; normals?: string[]; expression: Ref<Matrix> }[];
}

/** `row` is the anchor's row in the factors' study if it is a gene, and absent if it is a term. */
export interface Anchor {
  name: string;
  row?: string;
  /** The term has the same name as a row of the study, which is therefore excluded from the search. */
  hidesGene?: true;
}

export interface PooledStudy {
  name: string;
  tumours: number;
  poor: number;
  good: number;
  patients: Ref<PatientOutcomes>;
  /** All genes of the study × its tumour samples. */
  expression: Ref<Matrix>;
}

/** The studies of the meta-signature, in the order of `metaSignature.studies`. */
export interface PreparedPool {
  studies: PooledStudy[];
  commonGenes: number;
  allGenes: number;
  variables: Ref<ClinicalVariable[]>;
}

/** One GMT file. */
export interface GeneSetCollection {
  name: string;
  sets: Ref<GeneSet[]>;
  count: number;
  /** The number of the collection's genes that occur in at least one study. */
  matched: number;
}

export interface PreparedStudies {
  /** In the analysis's order. */
  studies: PreparedStudy[];
  cohort?: FactorCohort;
  anchors: Anchor[];
  /** How many rows each experiment and validation cohort shares with the factors' study. */
  shared: { study: string; rows: number }[];
  pool?: PreparedPool;
  collections: GeneSetCollection[];
  geneLists: PreparedList[];
  /** The genes and gene lists that every model is compared with. */
  baselines: Pick<PreparedList, "name" | "weights">[];
  duplicates: Ref<ScreenedPair[]>;
}
