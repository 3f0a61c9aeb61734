import {
  type TableColumn,
  createConcordanceColumn,
  createCountColumn,
  createDecimalColumn,
  createPValueColumn,
  createRatioColumn,
  createTextColumn,
  ValidationSummary,
} from "@metafactor/components";
import type { SurvivalEstimate } from "@metafactor/evaluation";
import {
  getAdjustedLogRatio,
  getRatioInterval,
  getOverallResult,
  MIN_SUBGROUP_EVENTS,
} from "@metafactor/metrics";
import {
  type ValidationResult,
  type IncrementalValue,
  EVENTS_PER_COEFFICIENT,
  type HorizonResult,
} from "@metafactor/validation";
import {
  capitalizeInitial,
  formatCount,
  formatValidationTitle,
  formatInteger,
  getOutcomeTerms,
  getRatioTerms,
  MISSING_VALUE_TEXT,
} from "@metafactor/messages";
import { createFractionColumn } from "../outcome-panels";
import { ReportTable } from "../page";
import type { ReportData } from "../types";
import { ComparisonForests, type NamedResult, getNamedResults } from "./comparison-forests";

type CohortName = Pick<NamedResult, "name" | "pooled">;

const COHORT_COLUMN: TableColumn<CohortName> = {
  heading: "Cohort",
  renderCell: ({ name, pooled }) => (pooled ? <b>{name}</b> : name),
};

export function ComparisonsSection({ appraisals = [], studies }: ReportData) {
  return appraisals
    .filter(({ cohorts }) => cohorts.some(({ concordance }) => concordance))
    .map((appraisal) => (
      <>
        <h3>{formatValidationTitle(appraisal)}</h3>
        <ValidationSummary appraisal={appraisal} studies={studies} />
        <ComparisonForests {...appraisal} />
        <AddedValueTable {...appraisal} />
        <HorizonTable {...appraisal} />
        <SubgroupTable {...appraisal} />
      </>
    ));
}

function AddedValueTable(appraisal: ValidationResult) {
  const rows = getNamedResults(appraisal).flatMap(({ name, pooled, gain }) =>
    gain ? { ...gain, name, pooled } : [],
  );
  const { index, isBinary } = getOutcomeTerms(appraisal.cohorts);
  const cohorts = appraisal.cohorts.filter(({ gain }) => gain);
  const { ratio } = getRatioTerms(cohorts);
  const regressions = new Set(cohorts.map((cohort) => getOutcomeTerms([cohort]).regression));
  const requirement = `${EVENTS_PER_COEFFICIENT} ${isBinary ? "patients of each class" : "events"} per coefficient`;
  if (rows.length === 0) {
    return (
      <p>{`Δ${index} over the within-cohort clinical model was not estimated: no cohort has usable clinical covariates and ${requirement}.`}</p>
    );
  }
  return (
    <ReportTable<IncrementalValue & CohortName>
      title="Added prognostic value over the within-cohort clinical model"
      note={`${capitalizeInitial([...regressions].join(" or "))} models of the clinical covariates without and with the risk score, fitted to each cohort's complete cases if they have ${requirement}. Both values of ${index} are therefore slightly optimistic, and inference should rest on P: that of the likelihood ratio test, or of the pooled ratio. Pooled values of ${index} are weighted by ${isBinary ? `the count of ${getOutcomeTerms(cohorts).unfavorableClass}s` : "events"}.`}
      rows={rows}
      columns={[
        COHORT_COLUMN,
        { heading: "Covariates", renderCell: ({ covariates }) => covariates.join(", ") },
        createCountColumn("Patients", ({ patients }) => patients),
        createDecimalColumn(`${index}, covariates`, ({ clinical }) => clinical.value, 3),
        createDecimalColumn(`${index}, with risk score`, ({ combined }) => combined.value, 3),
        createRatioColumn(`Adjusted ${ratio} per\u00a0SD`, (gain) =>
          getRatioInterval(getAdjustedLogRatio(gain)),
        ),
        createPValueColumn("P", ({ pValue }) => pValue),
      ]}
    />
  );
}

function HorizonTable(appraisal: ValidationResult) {
  const rows = getNamedResults(appraisal).flatMap(({ name, pooled, horizon }) =>
    horizon ? { ...horizon, name, pooled } : [],
  );
  if (rows.length === 0) return null;
  return (
    <ReportTable<HorizonResult & CohortName>
      title={`Discrimination at the ${appraisal.horizonYears}-year horizon`}
      note="C is truncated at the horizon. The time-dependent area under the ROC curve (AUC) compares patients with and without an event by then. The last columns are Kaplan-Meier estimates of survival at the horizon, with 95% confidence intervals, below and above the median risk score."
      rows={rows}
      columns={[
        COHORT_COLUMN,
        createCountColumn("Events", ({ events }) => events),
        createConcordanceColumn("C", ({ concordance }) => concordance),
        createDecimalColumn("AUC", ({ areaUnderCurve }) => areaUnderCurve),
        {
          heading: "Survival, low-risk group",
          kind: "number",
          renderCell: ({ low }) => formatSurvival(low),
        },
        {
          heading: "Survival, high-risk group",
          kind: "number",
          renderCell: ({ high }) => formatSurvival(high),
        },
      ]}
    />
  );
}

function formatSurvival(estimate: SurvivalEstimate | null): string {
  if (!estimate) return MISSING_VALUE_TEXT;
  const { survival, lower, upper } = estimate;
  return `${formatInteger(100 * survival)}% (${formatInteger(100 * lower)} to ${formatInteger(100 * upper)})`;
}

function SubgroupTable(appraisal: ValidationResult) {
  const { cohorts, pooled } = appraisal;
  const { subgroups } = getOverallResult(appraisal);
  if (subgroups.length === 0) return null;
  const { event, index, indexTitle, isBinary } = getOutcomeTerms(cohorts);
  type Row = (typeof subgroups)[number];
  const countCohorts = ({ variable, level }: Row) =>
    cohorts.filter(({ subgroups }) =>
      subgroups.some((row) => row.variable === variable && row.level === level && row.concordance),
    ).length;
  return (
    <ReportTable<Row>
      title={`${indexTitle} within clinical subgroups`}
      note={`A cohort is included if it has at least ${isBinary ? `${MIN_SUBGROUP_EVENTS} patients of each class` : formatCount(MIN_SUBGROUP_EVENTS, "event")} in the subgroup.${pooled ? " Each cohort's values are in subgroups.tsv." : ""}`}
      rows={subgroups}
      columns={[
        createTextColumn("Subgroup", ({ variable, level }) => `${variable}: ${level}`),
        ...(pooled ? [createCountColumn("Cohorts", countCohorts)] : []),
        createFractionColumn(`${capitalizeInitial(event)}s / patients`, ({ events, patients }) => [
          events,
          patients,
        ]),
        createConcordanceColumn(index, ({ concordance }) => concordance),
      ]}
    />
  );
}
