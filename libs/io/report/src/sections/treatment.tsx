import {
  createCountColumn,
  createPValueColumn,
  createRatioColumn,
  createTextColumn,
} from "@metafactor/components";
import { computeRatioDomain, drawForestPlot } from "@metafactor/figures";
import { type MetricRow, POOLED_STUDY } from "@metafactor/learning";
import { toRatioEstimate } from "@metafactor/metrics";
import { getOutcomeTerms, RESAMPLING_TITLES } from "@metafactor/messages";
import { MIN_ARM_EVENTS } from "@metafactor/validation";
import { getReportedMethods } from "../method-order";
import { ReportFigure, ReportTable } from "../page";
import type { ReportData, ReportDataWith } from "../types";

export function TreatmentSection(data: ReportData) {
  const { metrics, provenance } = data;
  const variable = provenance.settings.validation?.treatment;
  if (!metrics || variable === undefined) return null;
  const contrasts = Map.groupBy(
    metrics.rows.filter(({ arms }) => arms?.length === 2),
    ({ resampling, metric, arms }) => JSON.stringify([resampling, metric, arms]),
  );
  if (contrasts.size === 0) {
    return (
      <p>{`No interaction was estimated: no test study has two arms of ${variable} with a finite estimate and at least ${MIN_ARM_EVENTS} events each (for a binary outcome, ${MIN_ARM_EVENTS} patients of each class).`}</p>
    );
  }
  return (
    <>
      <p>{`In each test study with several arms of ${variable}, the outcome was regressed on the standardised risk score, the arm and their product. An interaction means that the score's association with the outcome differs between two arms.`}</p>
      <p class="caution">
        <b>Caution. </b>
        Only if treatment was randomised does an interaction show that the score predicts benefit
        from a treatment. Otherwise the arms may differ in stage, earlier therapy or whatever else
        decided the treatment, and that can create or hide an interaction. The test has low power,
        so a non-significant result does not show that there is none, and significance in only one
        arm does not show that there is one.
      </p>
      {[...contrasts.values()].map((rows) => (
        <ArmComparison data={{ ...data, metrics }} rows={rows} />
      ))}
    </>
  );
}

/** `rows` are the interactions of one pair of arms under one resampling. */
function ArmComparison({ data, rows }: { data: ReportDataWith<"metrics">; rows: MetricRow[] }) {
  const [{ resampling, metric, subgroup }] = rows;
  const [arm, referenceArm] = rows[0].arms!;
  const { ratio, isBinary, unfavorableOutcome } = getOutcomeTerms(rows);
  const pooledRows = getReportedMethods(data, resampling).flatMap((method) =>
    rows.filter((row) => row.method === method && row.study === POOLED_STUDY),
  );
  const { method } = pooledRows[0] ?? rows[0];
  const methodRows = rows.filter((row) => row.method === method);
  const studyRows = methodRows.filter(({ study }) => study !== POOLED_STUDY);
  const forestRows = (studyRows.length > 1 ? methodRows : studyRows).map((row) => ({
    ...toRatioEstimate(row)!,
    value: row.value,
    name: row.study === POOLED_STUDY ? "Pooled" : row.study,
    pooled: row.study === POOLED_STUDY,
  }));
  const createArmColumn = (level: string) =>
    createRatioColumn<MetricRow>(`In ${level}`, (row) =>
      toRatioEstimate(
        data.metrics.getValue({
          ...row,
          metric: metric.replace("interaction", "arm"),
          subgroup: { ...subgroup!, level },
        }),
      ),
    );
  const columns = [
    createCountColumn<MetricRow>("Patients", ({ patients }) => patients),
    createArmColumn(arm),
    createArmColumn(referenceArm),
    createRatioColumn<MetricRow>("Interaction", toRatioEstimate),
    createPValueColumn<MetricRow>("P", ({ pValue }) => pValue),
  ];
  const note = `The ${ratio}${isBinary ? ` of ${unfavorableOutcome}` : ""} per standard deviation of the risk score in each arm. The interaction is that in ${arm} divided by that in ${referenceArm}, with Wald's test.`;
  const isPooled = new Set(rows.map(({ study }) => study)).size > 2;
  const label = `Ratio of ${ratio}s per SD`;
  return (
    <>
      <h3>{`${arm} against ${referenceArm} ${RESAMPLING_TITLES[resampling]}`}</h3>
      <ReportTable<MetricRow>
        label={`interactions ${resampling}`}
        title={`Score × treatment interaction of each method${isPooled ? ", pooled" : ` in ${rows[0].study}`}`}
        note={`${note}${isPooled ? " Each column is pooled separately with random effects." : ""} P values are not adjusted for multiple testing.`}
        rows={pooledRows}
        columns={[createTextColumn("Method", ({ method }) => method), ...columns]}
      />
      {studyRows.length > 1 && (
        <>
          <ReportTable<MetricRow>
            title={`Score × treatment interaction of ${method} in each study`}
            note={note}
            rows={studyRows}
            columns={[createTextColumn("Study", ({ study }) => study), ...columns]}
          />
          <ReportFigure
            title={`Score × treatment interaction of ${method}`}
            note={`Bars are 95% confidence intervals. To the right of the dashed line, the ${ratio} per standard deviation (SD) is higher in ${arm} than in ${referenceArm}.`}
            panels={[
              {
                draw: (canvas) =>
                  drawForestPlot(
                    {
                      rows: forestRows,
                      domain: computeRatioDomain(forestRows),
                      reference: 1,
                      label,
                    },
                    canvas,
                  ),
              },
            ]}
          />
        </>
      )}
    </>
  );
}
