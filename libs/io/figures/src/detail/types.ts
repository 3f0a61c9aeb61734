import type { Canvas } from "../draw";
import type { RocCurveData } from "../roc-curve";

export const DETAIL_VERSION = 1;

/**
 * The figure data of a stored signature, factor or meta-signature that is not in the database.
 * It is plain JSON: no typed arrays, and null in place of a number that is not finite.
 */
export interface SignatureDetail {
  version: typeof DETAIL_VERSION;
  /** Null if the list has no genes, or was supplied by the user and has no training study. */
  heatMap: ScoreHeatMap | null;
  /** One item for each collection of gene sets that the list was tested against. */
  enrichment: TopGeneSets[];
  /** One item for each study that has follow-up times and a score. */
  survival: StudyCurves[];
  /** One item for each study that has a binary outcome and a score. Unset in details that release 0.1.0 stored. */
  roc?: StudyRocCurve[];
  factor: FactorProperties | null;
  /** Warning messages about the list. */
  cautions: string[];
}

/** The genes with the largest absolute weights × the training samples, by increasing score. */
export interface ScoreHeatMap {
  studies: string[];
  /** `values` are in standard deviations within each study, and null where no study has the gene. */
  genes: { name: string; weight: number; values: (number | null)[] }[];
  /** The number of samples in each column. In a large study, a column averages adjacent samples. */
  counts: number[];
  /** The id of the first sample in each column. */
  samples: string[];
  /** The mean score of each column, standardised within each study. */
  scores: number[];
}

export interface TopGeneSets {
  collection: string;
  /** The number of the list's genes that are in any set. `universe` counts all analysed genes in any set. */
  listSize: number;
  universe: number;
  /** Sorted by increasing P value. */
  sets: {
    name: string;
    size: number;
    /** The number of the list's genes in the set. `genes` is a truncated list of their names. */
    overlap: number;
    genes: string[];
    pValue: number;
    falseDiscoveryRate: number;
  }[];
}

/** A study's patients, split at the median score. */
export interface StudyCurves {
  study: string;
  /** Unset in details that release 0.1.0 stored. */
  endpoint?: string;
  /** True if these outcomes were used to fit the score, or to select it as prognostic. */
  optimistic: boolean;
  low: CurveColumns;
  high: CurveColumns;
  /** The hazard ratio of `high` against `low`, with its 95% confidence interval. */
  hazardRatio: { ratio: number; lower: number; upper: number } | null;
  logRankP: number | null;
}

export interface StudyRocCurve extends RocCurveData, Pick<StudyCurves, "study" | "optimistic"> {
  /** What a high score is taken to predict, such as "non-response". */
  unfavorableOutcome: string;
  auc: { value: number; lower: number; upper: number };
}

/** A Kaplan-Meier curve as parallel arrays, one item per step. In a large study, close steps are merged. */
export interface CurveColumns {
  years: number[];
  atRisk: number[];
  events: number[];
  censored: number[];
  survival: number[];
}

export interface FactorProperties {
  founder: string;
  /** Null unless an anchor founded the factor. It may label the factor only if `follows` is true. */
  anchor: { name: string; correlation: number; follows: boolean } | null;
  /** The fraction of independent searches that found the factor; null if there was one search. */
  stability: number | null;
}

/** A figure with its title, caption and data table. */
export interface Figure {
  title: string;
  caption: string;
  /** Returns one SVG element, laid out for `canvas.width`, which must be at least 280 pixels. */
  draw(canvas: Canvas): Element;
  getTable(): FigureTable;
}

export interface FigureTable {
  header: string[];
  rows: (string | number | null)[][];
}

/** A row of a forest plot of hazard or odds ratios per standard deviation. */
export interface RatioRow {
  name: string;
  estimate: StudyCurves["hazardRatio"];
  /** True for the pooled estimate, which is drawn as a diamond. */
  pooled?: boolean;
}

/** A gene's weight in one list. */
export interface WeightRow {
  name: string;
  weight: number;
}
