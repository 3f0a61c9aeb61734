// A table row holds the arrays of one method, resampling and study, so the cost of index entries
// and foreign key checks does not grow with the number of samples or metrics.
import type { MetricRecord, PredictionRecords } from "@metafactor/records";
import { type Database, insertRows } from "../sql";
import type { StudyKey } from "./write-studies";

const POOLED_STUDY = "(pooled)";
const BATCH_ROW_COUNT = 100;

const KEY_COLUMNS = {
  record_set_blob: "text",
  position: "int",
  method: "text",
  resampling: "text",
  study_id: "int",
};

/** The array columns of the table `metric`, with the SQL type and the record's field for each. */
const METRIC_COLUMNS = [
  ["subgroups", "text[]", "subgroup"],
  ["horizons", "float8[]", "horizonYears"],
  ["metrics", "text[]", "metric"],
  ["reference_methods", "text[]", "referenceMethod"],
  ["estimates", "float8[]", "value"],
  ["standard_errors", "float8[]", "standardError"],
  ["lower_limits", "float8[]", "lower"],
  ["upper_limits", "float8[]", "upper"],
  ["p_values", "float8[]", "pValue"],
  ["heterogeneities", "float8[]", "heterogeneity"],
  ["patient_counts", "int[]", "patients"],
  ["event_counts", "int[]", "events"],
] as const;

export function writePredictions(
  database: Database,
  blob: string,
  predictions: PredictionRecords[],
  getStudyKey: (name: string) => StudyKey,
): Promise<void> {
  return insertRows(
    database,
    "prediction",
    {
      ...KEY_COLUMNS,
      samples: "text[]",
      years: "float8[]",
      events: "int[]",
      risks: "float8[]",
      probabilities: "float8[]",
      horizons: "float8[]",
      survivals: "float8[]",
    },
    predictions.map(({ method, resampling, study, samples, ...columns }, position) => {
      const { years, events, risk, probability = [], survival = [] } = columns;
      const arrays = [
        ...[years, events, risk, probability].map((values) => Array.from(values)),
        survival.map(({ horizonYears }) => horizonYears),
        survival.flatMap(({ values }) => Array.from(values)),
      ];
      return [blob, position, method, resampling, getStudyKey(study).id, samples, ...arrays];
    }),
    BATCH_ROW_COUNT,
  );
}

export function writeMetrics(
  database: Database,
  blob: string,
  metrics: MetricRecord[],
  getStudyKey: (name: string) => StudyKey,
): Promise<void> {
  const groups = Map.groupBy(metrics, (row) =>
    JSON.stringify([row.method, row.resampling, row.study]),
  );
  return insertRows(
    database,
    "metric",
    { ...KEY_COLUMNS, ...Object.fromEntries(METRIC_COLUMNS.map(([name, type]) => [name, type])) },
    Array.from(groups.values(), (rows, position) => {
      const [{ method, resampling, study }] = rows;
      const studyId = study === POOLED_STUDY ? null : getStudyKey(study).id;
      const arrays = METRIC_COLUMNS.map(([, , field]) => rows.map((row) => row[field]));
      return [blob, position, method, resampling, studyId, ...arrays];
    }),
    BATCH_ROW_COUNT,
  );
}
