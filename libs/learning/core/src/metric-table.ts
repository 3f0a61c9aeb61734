// The long table of metric values, of which every result file, report table and SQL view is a projection.
import type { MedianSplit, OutcomeType, RocCurve } from "@metafactor/evaluation";
import type { MetricValue } from "./metric";
import type { ResamplingName } from "./resampling";

/** The `study` of a row that pools all the test studies. */
export const POOLED_STUDY = "(pooled)";

export interface MetricKey {
  method: string;
  /** One of the scores that the method's risk score combines. */
  component?: string;
  resampling: ResamplingName;
  study: string;
  subgroup?: { variable: string; level: string };
  horizonYears?: number;
  metric: string;
  /** If set, the value is that of `method` minus that of this method. */
  referenceMethod?: string;
}

export interface MetricRow extends MetricKey, MetricValue {
  patients: number;
  /** In the user's coding: for a favourable outcome, the responders. */
  events: number;
  /** Set only if the outcome of the study, or of every pooled study, is binary. */
  outcomeType?: OutcomeType;
  /** In a row with `referenceMethod`: that method's own value, on the same patients. */
  reference?: MetricValue;
}

export type ScoreKey = Pick<MetricKey, "method" | "component" | "resampling" | "study">;

export interface OutcomeCurves {
  /** The Kaplan-Meier curves of the patients below and above the median risk score. */
  split?: MedianSplit;
  /** Replaces `split` for a binary outcome. */
  rocCurve?: RocCurve | null;
}

/** One group of patients: its mean predicted probability of an event, and the observed one with its 95% confidence interval. */
export type CalibrationPoint = Record<"predicted" | "observed" | "lower" | "upper", number>;

/** Under `POOLED_STUDY`, the groups are of all the studies' patients together. */
export interface CalibrationCurve extends ScoreKey, Pick<MetricKey, "horizonYears"> {
  points: CalibrationPoint[];
}

export interface MetricTable {
  rows: MetricRow[];
  curves: (ScoreKey & OutcomeCurves)[];
  calibrationCurves?: CalibrationCurve[];
}

/** The name under which a comparator with a pooled C under 0.5 also appears, with its scores negated. */
export function getFlippedName(comparator: string): string {
  return `${comparator} (sign-flipped)`;
}

/** Two rows with the same key describe the same quantity. */
export function serializeKey(key: Partial<MetricKey>): string {
  const { method, component, resampling, study, subgroup, horizonYears } = key;
  const scope = [subgroup?.variable, subgroup?.level, horizonYears];
  return JSON.stringify([
    method,
    component,
    resampling,
    study,
    ...scope,
    key.metric,
    key.referenceMethod,
  ]);
}

/** Constant-time lookups in a `MetricTable`. */
export class MetricIndex {
  readonly rows: MetricRow[];
  readonly calibrationCurves: CalibrationCurve[];
  readonly #rowsByKey: Map<string, MetricRow>;
  readonly #curvesByKey: Map<string, OutcomeCurves>;

  constructor(...tables: MetricTable[]) {
    this.rows = tables.flatMap(({ rows }) => rows);
    this.calibrationCurves = tables.flatMap(({ calibrationCurves = [] }) => calibrationCurves);
    this.#rowsByKey = new Map(this.rows.map((row) => [serializeKey(row), row]));
    const curves = tables.flatMap(({ curves }) => curves);
    this.#curvesByKey = new Map(curves.map((entry) => [serializeKey(entry), entry]));
  }

  /** Undefined if the row is absent, or its value is NaN. */
  getValue(key: MetricKey): MetricRow | undefined {
    const row = this.getRow(key);
    return row && !Number.isNaN(row.value) ? row : undefined;
  }

  getRow(key: MetricKey): MetricRow | undefined {
    return this.#rowsByKey.get(serializeKey(key));
  }

  getCurves(key: ScoreKey): OutcomeCurves {
    return this.#curvesByKey.get(serializeKey(key)) ?? {};
  }
}
