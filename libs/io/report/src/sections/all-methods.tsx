// Compares every method and comparator with one reference method, and lists every pooled metric.
import { createPValueColumn, MetricTables, type TableColumn } from "@metafactor/components";
import { drawForestPlot, type ForestPlotRow } from "@metafactor/figures";
import {
  type MetricIndex,
  type MetricRow,
  POOLED_STUDY,
  type ResamplingName,
} from "@metafactor/learning";
import { getPooledMetrics } from "@metafactor/metrics";
import {
  capitalizeInitial,
  formatInteger,
  formatMetricValue,
  getOutcomeTerms,
  MISSING_VALUE_TEXT,
  RESAMPLING_TITLES,
} from "@metafactor/messages";
import { getReportedMethods } from "../method-order";
import { type PanelDefinition, ReportFigure, ReportTable } from "../page";
import type { ReportData } from "../types";
import { extendDomain } from "./comparison-forests";

/** The number of columns with an interval that fit across the page. */
const METHODS_PER_TABLE = 3;

export function AllMethodsSection(data: ReportData) {
  const { metrics } = data;
  if (!metrics) return null;
  const groups = Map.groupBy(getPooledMetrics(metrics), ({ resampling }) => resampling);
  return [...groups].map(([resampling, values]) => (
    <>
      <h3>{capitalizeInitial(RESAMPLING_TITLES[resampling])}</h3>
      <MethodComparison
        metrics={metrics}
        resampling={resampling}
        methods={getReportedMethods(data, resampling)}
      />
      <details>
        <summary>Every pooled metric of each method</summary>
        <MetricTables
          metrics={values}
          maxMethodCount={METHODS_PER_TABLE}
          renderTable={(table) => <ReportTable {...table} />}
        />
      </details>
    </>
  ));
}

interface ComparisonRow {
  method: string;
  concordance?: MetricRow;
  difference?: MetricRow;
}

/** The first of `methods` is the reference. */
function MethodComparison(props: {
  metrics: MetricIndex;
  resampling: ResamplingName;
  methods: string[];
}) {
  const { metrics, resampling, methods } = props;
  if (methods.length < 2) return null;
  const [referenceMethod] = methods;
  const rows = methods.map((method): ComparisonRow => {
    const key = { method, resampling, study: POOLED_STUDY, metric: "concordance" };
    return {
      method,
      concordance: metrics.getValue(key),
      difference: metrics.getValue({ ...key, referenceMethod }),
    };
  });
  const studyRows = metrics.rows.filter(
    (row) => row.resampling === resampling && row.study !== POOLED_STUDY,
  );
  const isPooled = new Set(studyRows.map(({ study }) => study)).size > 1;
  const { index, indexLabel } = getOutcomeTerms(studyRows);
  const createIntervalColumn = (
    heading: string,
    key: "concordance" | "difference",
  ): TableColumn<ComparisonRow> => ({
    heading: `${heading} (95%\u00a0CI)`,
    kind: "number",
    renderCell(row) {
      if (row[key]) return formatMetricValue(row[key]);
      return key === "difference" && row.method === referenceMethod
        ? "reference"
        : MISSING_VALUE_TEXT;
    },
  });
  const createPanel = (
    title: string,
    label: string,
    key: "concordance" | "difference",
    reference: number,
  ): PanelDefinition => {
    // A method without a value keeps its row, so that the two panels align.
    const forestRows = rows.map((row): ForestPlotRow => {
      const isReference = key === "difference" && row.method === referenceMethod;
      const { value = isReference ? 0 : NaN, lower = value, upper = value } = row[key] ?? {};
      return { name: row.method.replace("sign-flipped", "flipped"), value, lower, upper };
    });
    const defined = forestRows.filter(({ value }) => !Number.isNaN(value));
    const domain = extendDomain(defined, reference - 0.05, reference + 0.05);
    return {
      title,
      draw: (canvas) => drawForestPlot({ rows: forestRows, domain, reference, label }, canvas),
    };
  };
  return (
    <>
      <ReportTable<ComparisonRow>
        label={`method comparison ${resampling}`}
        title={`Δ${index} against ${referenceMethod} ${RESAMPLING_TITLES[resampling]}`}
        note={[
          `Δ${index} is each method's ${index} minus that of ${referenceMethod} in the same patients. `,
          isPooled &&
            `Both are pooled over studies with random effects and their own weights, so Δ${index} need not equal the difference of the pooled values. `,
          `P values are not adjusted for multiple testing. The reference and the order do not depend on the results: the ${index} of a method that is chosen from this table is optimistic, and needs a new test cohort. Every pair is in metrics.tsv.`,
        ]}
        rows={rows}
        columns={[
          { heading: "Method", renderCell: ({ method }) => method },
          {
            heading: "Patients",
            kind: "number",
            renderCell: ({ concordance }) => formatInteger(concordance?.patients ?? 0),
          },
          createIntervalColumn(isPooled ? `Pooled ${index}` : index, "concordance"),
          createIntervalColumn(`Δ${index}`, "difference"),
          createPValueColumn("P", ({ difference }) => difference?.pValue),
        ]}
      />
      <ReportFigure
        title={`All methods ${RESAMPLING_TITLES[resampling]}`}
        note={`Bars are 95% confidence intervals. (a) The dashed line marks chance. (b) Paired differences: values to the right of the dashed line favour a method over ${referenceMethod}. Compare methods in (b), since the intervals in (a) can overlap although a paired difference is significant.`}
        panels={[
          createPanel("Each method", indexLabel, "concordance", 0.5),
          createPanel(`Against ${referenceMethod}`, `Δ${index}`, "difference", 0),
        ]}
      />
    </>
  );
}
