import { createTextColumn, type TableColumn } from "@metafactor/components";
import { drawCalibrationPlot } from "@metafactor/figures";
import { type CalibrationCurve, type MetricIndex, POOLED_STUDY } from "@metafactor/learning";
import {
  formatInterval,
  getStudyTerms,
  MISSING_VALUE_TEXT,
  type OutcomeTerms,
  RESAMPLING_TITLES,
} from "@metafactor/messages";
import { type PanelDefinition, ReportFigure, ReportTable } from "../page";
import type { ReportData } from "../types";

/** Shown beside the primary methods, since its probabilities are the ones that suit a single patient. */
const COMBINED_METHOD = "combined";

const describePlot = ({ isBinary }: OutcomeTerms) =>
  `Patients are grouped by quantile of their predicted probability. Observed probabilities are ${isBinary ? "proportions" : "Kaplan-Meier estimates"}, with 95% confidence intervals. A calibrated model lies on the diagonal. Each model was calibrated without the outcomes of the patients that it predicts.`;
const TABLE_NOTE =
  "With 95% confidence intervals. The slope and the ratio of observed to expected events (O/E) are ideally 1; a slope under 1 means that predictions are too extreme. The Brier score is the probabilities' mean squared error, and the scaled score is its relative reduction from that of the cohort's own event rate. Pooled rows combine cohorts with random effects.";

export function CalibrationSection({ metrics, studies, appraisals = [] }: ReportData) {
  if (!metrics) return null;
  const methods = new Set([...appraisals.map(({ method }) => method), COMBINED_METHOD]);
  const groups = Map.groupBy(
    metrics.calibrationCurves.filter(({ method }) => methods.has(method)),
    ({ method, resampling }) => `${method} ${RESAMPLING_TITLES[resampling]}`,
  );
  return [...groups].map(([name, allCurves]) => {
    const byStudy = Map.groupBy(allCurves, ({ study }) => study);
    // With one study, the pooled curves repeat its own.
    if (byStudy.size === 2) byStudy.delete(POOLED_STUDY);
    const terms = getStudyTerms(studies, [...byStudy.keys()]);
    const panels = [...byStudy].map(([study, curves]) =>
      createPanel(study, curves, study === POOLED_STUDY ? terms : getStudyTerms(studies, [study])),
    );
    if (byStudy.has(POOLED_STUDY)) panels.unshift(panels.pop()!);
    return (
      <>
        <ReportFigure title={`Calibration of ${name}`} note={describePlot(terms)} panels={panels} />
        <ReportTable<CalibrationCurve>
          title={`Accuracy of the probabilities of ${name}`}
          note={terms.event === "responder" ? `The event is a response. ${TABLE_NOTE}` : TABLE_NOTE}
          rows={[...byStudy.values()].flat()}
          columns={createColumns(metrics, allCurves)}
        />
      </>
    );
  });
}

function createPanel(
  study: string,
  curves: CalibrationCurve[],
  terms: OutcomeTerms,
): PanelDefinition {
  const event = terms.event === "responder" ? "response" : "the event";
  const series = curves.map(({ horizonYears, points }) => ({
    name: horizonYears === undefined ? undefined : `${horizonYears}-year horizon`,
    points,
  }));
  return {
    title: study === POOLED_STUDY ? "All cohorts" : study,
    draw: (canvas) => drawCalibrationPlot(series, canvas, event),
  };
}

function createColumns(metrics: MetricIndex, curves: CalibrationCurve[]) {
  const hasTimes = curves.some(({ horizonYears }) => horizonYears !== undefined);
  const createColumn = (heading: string, metric: string, digits: number) => ({
    heading,
    kind: "number" as const,
    renderCell(curve: CalibrationCurve) {
      const horizonYears = metric === "calibration_slope" ? undefined : curve.horizonYears;
      const row = metrics.getValue({ ...curve, metric, horizonYears });
      if (!row) return MISSING_VALUE_TEXT;
      const text = formatInterval(
        { value: row.value, lower: row.lower!, upper: row.upper! },
        digits,
      );
      const [estimate, interval] = text.split(/ (?=\()/);
      return (
        <span class="estimate">
          {estimate} {hasTimes && <br />}
          <small>{interval}</small>
        </span>
      );
    },
  });
  const columns: (TableColumn<CalibrationCurve> | false)[] = [
    {
      heading: "Cohort",
      renderCell: ({ study }) => (study === POOLED_STUDY ? <b>Pooled</b> : study),
    },
    hasTimes && createTextColumn("Years", ({ horizonYears }) => horizonYears?.toString()),
    createColumn("Slope", "calibration_slope", 2),
    createColumn("O/E", "observed_expected", 2),
    createColumn("Brier score", "brier_score", 3),
    createColumn("Scaled Brier score", "scaled_brier_score", 2),
    hasTimes && createColumn("Uno's C", "uno_concordance", 2),
  ];
  return columns.filter((column) => column !== false);
}
