import type { PooledMetric } from "@metafactor/metrics";
import {
  formatMetricLabel,
  formatMetricValue,
  MISSING_VALUE_TEXT,
  RESAMPLING_TITLES,
} from "@metafactor/messages";
import type { ComponentChildren } from "preact";
import type { DataColumn } from "./data-table";

type MetricGroup = [label: string, values: PooledMetric[]];

interface MetricTablesProps {
  metrics: PooledMetric[];
  /** A resampling with more methods is split over several tables. */
  maxMethodCount?: number;
  renderTable: (table: {
    title: string;
    note: string;
    rows: MetricGroup[];
    columns: DataColumn<MetricGroup>[];
  }) => ComponentChildren;
}

const NOTE =
  "Pooled over studies, with 95% confidence intervals; for random signatures, the central 95% of the draws. Each study's values and all paired differences are in metrics.tsv.";

/** Renders a table for each resampling, with a row for each metric and a column for each method. */
export function MetricTables({
  metrics,
  maxMethodCount = Infinity,
  renderTable,
}: MetricTablesProps) {
  const tables = [...Map.groupBy(metrics, ({ resampling }) => resampling)].flatMap(
    ([resampling, values]) => {
      const methods = [...new Set(values.map(({ method }) => method))];
      const chunks = Map.groupBy(methods, (_, index) => Math.floor(index / maxMethodCount));
      return [...chunks].map(([chunkIndex, chunk]) =>
        renderTable({
          title: `All methods ${RESAMPLING_TITLES[resampling]}${chunkIndex > 0 ? ", continued" : ""}`,
          note: NOTE,
          rows: [
            ...Map.groupBy(
              values.filter(({ method }) => chunk.includes(method)),
              formatMetricLabel,
            ),
          ],
          columns: [
            {
              heading: "Metric",
              getValue: ([label]) => label,
              renderCell: ([label]) => <div class="named">{label}</div>,
            },
            ...chunk.map(createMethodColumn),
          ],
        }),
      );
    },
  );
  return <>{tables}</>;
}

function createMethodColumn(method: string): DataColumn<MetricGroup> {
  const findValue = ([, values]: MetricGroup) => values.find((value) => value.method === method);
  return {
    heading: method,
    kind: "number",
    getValue: (row) => findValue(row)?.value,
    renderCell(row) {
      const value = findValue(row);
      if (!value) return MISSING_VALUE_TEXT;
      const [estimate, interval] = formatMetricValue(value).split(/ (?=\()/);
      return (
        <span class="estimate">
          {estimate}
          {interval && [" ", <small>{interval}</small>]}
        </span>
      );
    },
    fields: {
      [method]: (row) => findValue(row)?.value,
      [`${method}_lower`]: (row) => findValue(row)?.lower,
      [`${method}_upper`]: (row) => findValue(row)?.upper,
    },
  };
}
