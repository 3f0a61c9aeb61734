import { type MetricIndex, POOLED_STUDY, type ResamplingName } from "@metafactor/learning";
import { allMetrics } from "../registry";

/** One method's pooled value of one metric, as JSON. */
export interface PooledMetric {
  method: string;
  resampling: ResamplingName;
  metric: string;
  label: string;
  horizonYears?: number;
  value: number;
  lower?: number;
  upper?: number;
}

/** Every metric that has a pooled row, for the tables of the report and the explorer. */
export function getPooledMetrics({ rows }: MetricIndex): PooledMetric[] {
  const pooled = rows.filter(
    (row) =>
      row.study === POOLED_STUDY &&
      !(row.component ?? row.subgroup ?? row.referenceMethod) &&
      !Number.isNaN(row.value),
  );
  // A label is shared by all methods of a resampling, so one study with follow-up times decides it.
  const timedResamplings = new Set(
    pooled.filter(({ outcomeType }) => !outcomeType).map(({ resampling }) => resampling),
  );
  return allMetrics.flatMap(({ name, label, binaryLabel = label, scopes }) =>
    pooled
      .filter(({ metric }) => metric === name)
      .filter(({ horizonYears }) => scopes.includes(horizonYears ? "horizon" : "overall"))
      .map(({ method, resampling, metric, horizonYears, value, lower, upper }) => ({
        method,
        resampling,
        metric,
        label: timedResamplings.has(resampling) ? label : binaryLabel,
        horizonYears,
        value,
        lower,
        upper,
      })),
  );
}

export function getMeanConcordance(index: MetricIndex, method: string, resampling: ResamplingName) {
  return index.getValue({ method, resampling, study: POOLED_STUDY, metric: "mean_concordance" });
}
