// The comparison tables of one method: its rows of the metric table, with a column for each metric.
import type { Cell } from "@metafactor/formats";
import {
  getFlippedName,
  type MetricIndex,
  type MetricKey,
  type MetricRow,
  type MetricValue,
  POOLED_STUDY,
} from "@metafactor/learning";
import type { ValidationResult, ValidationStatistics } from "@metafactor/validation";
import { createTable, type TableFile } from "./tables";

type GetRow = (metric: string, scope?: Partial<MetricKey>) => MetricRow | undefined;
type CreateRows = (
  getRow: GetRow,
  results: ValidationStatistics,
  appraisal: ValidationResult,
) => Cell[][];

const withLimits = (...names: string[]) =>
  names.map((name) => `${name} ${name}_lower ${name}_upper`).join(" ");
const toCells = (row?: MetricValue) => [row?.value, row?.lower, row?.upper];

/** Each table has rows for every study of every appraisal, and for those studies pooled. */
export function createComparisonTables(
  appraisals: ValidationResult[],
  metrics: MetricIndex,
): TableFile[] {
  function createStudyTable(path: string, header: string, createRows: CreateRows): TableFile[] {
    const rows = appraisals.flatMap((appraisal) => {
      const { method, test, cohorts, pooled } = appraisal;
      return [...cohorts, ...(pooled ? [{ ...pooled, study: POOLED_STUDY }] : [])].flatMap(
        ({ study, ...results }) => {
          const getRow: GetRow = (metric, scope) =>
            metrics.getValue({ method: method!, resampling: test, study, metric, ...scope });
          return createRows(getRow, results, appraisal).map((cells) => [study, test, ...cells]);
        },
      );
    });
    return rows.length > 0 ? [createTable(path, `study test ${header}`, rows)] : [];
  }

  const horizons = [...new Set(metrics.rows.flatMap(({ horizonYears }) => horizonYears ?? []))];
  const hasOddsRatios = appraisals.some(({ cohorts }) =>
    cohorts.some(({ gain }) => gain?.logOddsRatio),
  );
  return [
    createStudyTable(
      "performance.tsv",
      `patients events ${withLimits("concordance")} standard_error heterogeneity`,
      (getRow, { patients, events }) => {
        const row = getRow("concordance");
        return [[patients, events, ...toCells(row), row?.standardError, row?.heterogeneity]];
      },
    ),
    createStudyTable(
      "clinical-gain.tsv",
      `covariates patients clinical_concordance combined_concordance ${withLimits("gain", "hazard_ratio")} p_value${hasOddsRatios ? ` ${withLimits("odds_ratio")}` : ""}`,
      (getRow, { gain }) =>
        (gain ? [gain] : []).map(({ covariates, patients, clinical, combined, pValue }) => [
          covariates.join(", ") || null,
          patients,
          clinical.value,
          combined.value,
          ...toCells(getRow("concordance_gain")),
          ...toCells(getRow("adjusted_hazard_ratio")),
          pValue,
          ...(hasOddsRatios ? toCells(getRow("adjusted_odds_ratio")) : []),
        ]),
    ),
    createStudyTable(
      "baselines.tsv",
      `baseline direction ${withLimits("concordance", "lead")} p_value`,
      (getRow, { baselines }, { reversed }) =>
        baselines.map(({ name, pValue }) => {
          const isFlipped = reversed.includes(name);
          const row = getRow("concordance", {
            referenceMethod: isFlipped ? getFlippedName(name) : name,
          });
          return [name, isFlipped ? -1 : 1, ...toCells(row?.reference), ...toCells(row), pValue];
        }),
    ),
    createStudyTable(
      "random-signatures.tsv",
      `draws genes concordance ${withLimits("random")} p_value`,
      (getRow, { random }, { randomSignatures }) => {
        const limits = toCells(getRow("random_concordance"));
        return random
          ? [[randomSignatures, random.genes, random.observed, ...limits, random.pValue]]
          : [];
      },
    ),
    createStudyTable(
      "horizon.tsv",
      `years events ${withLimits("concordance")} auc ${withLimits("low_risk_survival", "high_risk_survival")}`,
      (getRow) =>
        horizons.flatMap((horizonYears) => {
          const concordance = getRow("concordance", { horizonYears });
          if (!concordance) return [];
          const groups = ["low_risk_survival", "high_risk_survival"].flatMap((metric) =>
            toCells(getRow(metric, { horizonYears })),
          );
          const areaUnderCurve = getRow("auc", { horizonYears })?.value;
          return [
            [horizonYears, concordance.events, ...toCells(concordance), areaUnderCurve, ...groups],
          ];
        }),
    ),
    createStudyTable(
      "subgroups.tsv",
      `variable level patients events ${withLimits("concordance")}`,
      (getRow, { subgroups }) =>
        subgroups.map(({ variable, level, patients, events }) => [
          variable,
          level,
          patients,
          events,
          ...toCells(getRow("concordance", { subgroup: { variable, level } })),
        ]),
    ),
  ].flat();
}
