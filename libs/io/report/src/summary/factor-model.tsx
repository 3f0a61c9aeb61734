import { WarningList, createTextColumn } from "@metafactor/components";
import { getOverallResult } from "@metafactor/metrics";
import {
  getComparatorWarnings,
  formatDecimal,
  describeEndpoints,
  getEndpoint,
  getOutcomeTerms,
  isFactorWorkflow,
  formatList,
} from "@metafactor/messages";
import {
  BETTER_THAN_CHANCE,
  formatCohortName,
  getValidationWarnings,
  describeDiscrimination,
} from "../interpretation";
import {
  createEvaluationColumns,
  describeEvaluationColumns,
  describeIndex,
} from "../outcome-panels";
import { SummaryItem, ReportTable } from "../page";
import type { ReportData } from "../types";
import { AssociationSummary } from "./associations";
import { ComparatorSummary, ValidationConclusion, describeConcordance } from "./conclusions";

export function FactorModelSummary(data: ReportData) {
  const { appraisals = [], validations = [], geneLists = [], survival } = data;
  // External validation is the stricter test, so it takes precedence over cross-validation.
  const [appraisal] = ["external", "cross-validation"].flatMap((test) =>
    appraisals.filter((candidate) => candidate.test === test && isFactorWorkflow(candidate)),
  );
  const concordance = appraisal && getOverallResult(appraisal).concordance;
  const terms = getOutcomeTerms(appraisal?.cohorts ?? []);
  return (
    <>
      <SummaryItem
        question="Does the factor model predict outcomes in new patients?"
        labels={["performance", "validation"]}
      >
        {concordance && [
          <ValidationConclusion {...appraisal} />,
          `In ${appraisal.test === "external" ? "external validation" : "cross-validation"} it had ${appraisal.pooled ? "a pooled" : terms.isBinary ? "an" : "a"} ${describeConcordance(concordance, terms)}. `,
        ]}
        {describeCohorts(data)}
      </SummaryItem>
      <WarningList
        sentences={validations.flatMap((cohort) => getValidationWarnings(data, cohort))}
      />
      {appraisal && <ComparatorSummary {...appraisal} />}
      {survival && (
        <>
          <WarningList
            sentences={getComparatorWarnings(appraisals, geneLists, survival.expression.fit)}
          />
          <AssociationSummary {...data} survival={survival} />
        </>
      )}
    </>
  );
}

function describeCohorts({ validations = [], studies }: ReportData): string {
  const cohorts = validations.flatMap(({ risk, ...cohort }) =>
    risk?.concordance
      ? {
          study: cohort.study,
          phrase: describeDiscrimination(risk),
          text: `${formatCohortName(cohort)} (${getOutcomeTerms([risk]).index} = ${formatDecimal(risk.concordance.value)})`,
        }
      : [],
  );
  if (cohorts.length === 0) {
    return "The model has not been validated: no other cohort had outcomes to test it on, and its performance in the training cohort is optimistic.";
  }
  const clauses = [...Map.groupBy(cohorts, ({ phrase }) => phrase)]
    .sort(([a], [b]) => Number(b === BETTER_THAN_CHANCE) - Number(a === BETTER_THAN_CHANCE))
    .map(([phrase, group]) => `${phrase} in ${formatList(group.map(({ text }) => text))}`);
  const endpoints = describeEndpoints(
    studies,
    cohorts.map(({ study }) => study),
  );
  return `The risk score from expression alone was ${clauses.join("; ")}.${endpoints ? ` ${endpoints}` : ""}`;
}

export function PerformanceTable({ validations = [], studies, survival }: ReportData) {
  const rows = [
    ...validations.flatMap(({ study, folds, risk }) =>
      risk ? { study, folds, evaluation: risk, isTraining: false } : [],
    ),
    ...(survival
      ? [
          {
            study: survival.study,
            folds: undefined,
            evaluation: survival.expression.training.risk,
            isTraining: true,
          },
        ]
      : []),
  ];
  const terms = getOutcomeTerms(rows.map(({ evaluation }) => evaluation));
  return (
    <ReportTable<(typeof rows)[number]>
      label="performance"
      title="Prognostic performance of the factor model's risk score"
      note={`${describeIndex(terms)} ${describeEvaluationColumns(rows)} The interpretation states whether the confidence interval of ${terms.index} excludes 0.5.`}
      rows={rows}
      columns={[
        createTextColumn("Cohort", formatCohortName),
        createTextColumn("Endpoint", ({ study }) => getEndpoint(studies, study)),
        ...createEvaluationColumns(rows),
        {
          heading: "Interpretation",
          renderCell: ({ isTraining, evaluation }) =>
            isTraining ? <i>training cohort: optimistic</i> : describeDiscrimination(evaluation),
        },
      ]}
    />
  );
}
