// `predictions.tsv` and `metrics.tsv`, and the same rows as records for the database.
import {
  type AbsoluteRisk,
  getHorizonYears,
  getRiskGroups,
  getProbabilities,
} from "@metafactor/calibration";
import type { MetricIndex } from "@metafactor/learning";
import type { MetricRecord, PredictionRecords } from "@metafactor/records";
import type { LoadedValidation } from "../load-validations";
import { createTable, type TableFile } from "./tables";

interface ValidationResults {
  predictions: LoadedValidation[];
  metrics: MetricIndex;
}

const METRIC_COLUMNS = {
  method: "method",
  resampling: "resampling",
  study: "study",
  subgroup: "subgroup",
  horizon_years: "horizonYears",
  metric: "metric",
  reference_method: "referenceMethod",
  value: "value",
  standard_error: "standardError",
  lower: "lower",
  upper: "upper",
  p_value: "pValue",
  heterogeneity: "heterogeneity",
  patients: "patients",
  events: "events",
} satisfies Record<string, keyof MetricRecord>;

function getProbabilityRecords(absoluteRisk?: AbsoluteRisk) {
  const survival = getProbabilities(absoluteRisk).flatMap(({ name, values }) => {
    const horizonYears = getHorizonYears(name);
    return horizonYears === undefined ? [] : { horizonYears, values };
  });
  return { probability: absoluteRisk?.probability, survival };
}

/** The rows of component scores are omitted, since they are in `validation/factors.tsv`. */
export function createResultRecords({ predictions, metrics }: ValidationResults) {
  return {
    predictions: predictions.map(
      ({
        method,
        resampling,
        study,
        samples,
        years,
        events,
        risk,
        absoluteRisk,
      }): PredictionRecords => ({
        method,
        resampling,
        study,
        samples,
        years,
        events,
        risk,
        ...getProbabilityRecords(absoluteRisk),
      }),
    ),
    metrics: metrics.rows
      .filter(({ component }) => component === undefined)
      .map(({ subgroup, ...row }) => {
        const values = { ...row, subgroup: subgroup && `${subgroup.variable}=${subgroup.level}` };
        const entries = Object.values(METRIC_COLUMNS).map((key) => [key, values[key]]);
        return Object.fromEntries(entries) as MetricRecord;
      }),
  };
}

/**
 * A row for each sample: the `keys` of its prediction, then its id, outcome, risk score and probabilities.
 * `hasRanks` adds its percentile and risk group, if any of `predictions` is calibrated.
 */
export function createPredictionTable(
  path: string,
  keys: ("method" | "resampling" | "study")[],
  predictions: LoadedValidation[],
  hasRanks = false,
): TableFile {
  const probabilities = predictions.flatMap(({ absoluteRisk }) => getProbabilities(absoluteRisk));
  const names = [...new Set(probabilities.map(({ name }) => name))];
  const rankNames = hasRanks && names.length > 0 ? ["percentile", "risk_group"] : [];
  const rows = predictions.flatMap(
    ({ samples, years, events, risk, absoluteRisk, ...prediction }) => {
      const keyCells = keys.map((key) => prediction[key]);
      const columns = [years, events, risk, ...names.map((name) => absoluteRisk?.[name])];
      const ranks =
        rankNames.length > 0
          ? [absoluteRisk?.percentile, absoluteRisk && getRiskGroups(absoluteRisk)]
          : [];
      return samples.map((sample, i) => [
        ...keyCells,
        sample,
        ...[...columns, ...ranks].map((values) => values?.[i]),
      ]);
    },
  );
  return createTable(
    path,
    [...keys, "sample years event risk", ...names, ...rankNames].join(" "),
    rows,
  );
}

export function createLongTables(results: ValidationResults): TableFile[] {
  if (results.predictions.length === 0) return [];
  const { metrics } = createResultRecords(results);
  const rows = metrics.map((row) => Object.values(METRIC_COLUMNS).map((key) => row[key]));
  return [
    createPredictionTable(
      "predictions.tsv",
      ["method", "resampling", "study"],
      results.predictions,
    ),
    createTable("metrics.tsv", Object.keys(METRIC_COLUMNS).join(" "), rows),
  ];
}
