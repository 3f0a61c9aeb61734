/** The rows that a run adds to the queryable tables. Non-finite numbers are stored as null. */
export interface ResultRecords {
  studies: StudyRecord[];
  signatures: SignatureRecord[];
  /** These two are absent from the records of release 0.1.0. */
  predictions?: PredictionRecords[];
  metrics?: MetricRecord[];
}

/** The rows of `predictions.tsv` for one method in one study, as columns of equal length. */
export interface PredictionRecords {
  method: string;
  resampling: string;
  study: string;
  samples: string[];
  years: ArrayLike<number>;
  events: ArrayLike<number>;
  risk: ArrayLike<number>;
  /** Of a binary outcome's event. */
  probability?: ArrayLike<number>;
  survival?: { horizonYears: number; values: ArrayLike<number> }[];
}

/** A row of `metrics.tsv`. */
export interface MetricRecord {
  method: string;
  resampling: string;
  /** A name in `ResultRecords.studies`, or `(pooled)`. */
  study: string;
  /** `variable=level`. */
  subgroup?: string;
  horizonYears?: number;
  metric: string;
  referenceMethod?: string;
  value: number;
  standardError?: number;
  lower?: number;
  upper?: number;
  pValue?: number;
  heterogeneity?: number;
  patients: number;
  events: number;
}

export interface StudyRecord {
  name: string;
  /**
   * JSON that identifies the data, independently of the analysis. With `name`, it defines a
   * version.
   */
  content: unknown;
  /** JSON from which an analysis can reload the study. The run's input references its blobs. */
  definition: unknown;
  /** The blob hashes of the expression files. Studies that share a file and a sample id overlap. */
  files: string[];
  samples: string[];
  featureCount: number;
  patientCount: number;
  eventCount: number;
  /** The column names of the sample sheet, except the sample id column. */
  columns: string[];
}

/** A weighted gene list. Studies are referenced by their names in `ResultRecords.studies`. */
export interface SignatureRecord {
  kind: "signature" | "factor" | "meta-signature";
  name: string;
  /** The anchor of a factor. */
  label?: string;
  /** The reasons for which the gene list may depend on the seed. */
  cautions?: ("unstable" | "unconverged")[];
  /** True if an earlier run estimated the list, and this run only adds scores and validations. */
  inherited?: boolean;
  /** The names of the training studies. */
  studies: string[];
  loadings: LoadingRecords;
  scores: ScoreRecords[];
  validations: ValidationRecord[];
  /** The hash of the blob with the figure data, saved by one of the run's tasks. */
  detail?: string;
}

/** Columns of equal length, with a row for each feature that belongs to the list. */
export interface LoadingRecords {
  features: string[];
  symbols: (string | null)[];
  weights: ArrayLike<number>;
  probabilities?: ArrayLike<number>;
}

export interface ScoreRecords {
  study: string;
  samples: string[];
  values: ArrayLike<number>;
}

/** The association of the score with outcome in one study. */
export interface ValidationRecord {
  study: string;
  /** True if the scores come from the same method refitted without this study's outcomes. */
  heldOut?: boolean;
  sampleCount: number;
  eventCount: number;
  /** The proportion of the gene list that the study measures. */
  coverage: number;
  /** Per standard deviation of the score. It is pooled using `standardError`. */
  logHazardRatio: number;
  /** These two are set only for a binary outcome, whose `logHazardRatio` is NaN. */
  outcomeType?: string;
  logOddsRatio?: number;
  standardError: number;
  pValue: number;
  concordance: number;
}
