import {
  WarningList,
  createConcordanceColumn,
  createCountColumn,
  createDecimalColumn,
  createTextColumn,
  MetricTables,
  ValidationSummary,
} from "@metafactor/components";
import { getOverallResult } from "@metafactor/metrics";
import type { ResultSummary } from "@metafactor/pipeline";
import {
  describeRatios,
  capitalizeInitial,
  formatDecimal,
  getEndpoint,
  getOutcomeTerms,
  getStudyTerms,
  formatInteger,
  formatValidationTitle,
  RESAMPLING_TITLES,
} from "@metafactor/messages";
import * as column from "../../parts/columns";
import { RunStudyLink, SignatureLink } from "../../parts/links";
import { SignatureList, StudyTable } from "../../parts/lists";
import { Card, SummaryStatistics } from "../../parts/page";
import { type Column, InteractiveTable } from "../../parts/table";
import { ProjectionResults } from "./projections";
import type { RunResponse } from "./run";

type ValidationRow = ResultSummary["validation"][number];
type HeldOut = NonNullable<ResultSummary["metaSignature"]>["heldOut"][number];

const createValidationColumns = (
  studies: RunResponse["studies"],
  endpoints: ResultSummary["studies"],
  rows: ValidationRow[],
): Column<ValidationRow>[] => [
  {
    heading: "Study",
    getValue: ({ study }) => study,
    renderCell: ({ study, folds }) =>
      folds ? (
        `${study}, in ${folds} folds`
      ) : (
        <div class="named">
          <RunStudyLink name={study} studies={studies} />
        </div>
      ),
    fields: { study: ({ study }) => study, folds: ({ folds }) => folds },
  },
  {
    ...createTextColumn<ValidationRow>("Endpoint", ({ study }) => getEndpoint(endpoints, study)),
    minor: true,
  },
  createCountColumn("Patients", ({ patients }) => patients, true),
  createCountColumn(
    `${capitalizeInitial(getOutcomeTerms(rows).event)}s`,
    ({ events }) => events,
    true,
  ),
  createConcordanceColumn(getOutcomeTerms(rows).index, (row) => row.concordance),
  ...column.createRatioColumns(rows, (row) => row),
];

export function RunResults(run: RunResponse) {
  return "projections" in (run.headlines as object) ? (
    <ProjectionResults {...run} />
  ) : (
    <Analysis {...run} />
  );
}

function Analysis({ status, studies, signatures, warnings, headlines }: RunResponse) {
  const { validation, meanConcordance, metaSignature, appraisals, factors, survival } =
    headlines as ResultSummary;
  const studySummaries = (headlines as ResultSummary).studies;
  const about = status.name;
  const metaResampling =
    RESAMPLING_TITLES[metaSignature?.crossValidation ? "cross-validation" : "held-out"];
  const primary = metaSignature?.heldOut[0];
  const factorTerms = getOutcomeTerms(validation);
  const metaTerms = getStudyTerms(
    studySummaries,
    metaSignature?.studies.map(({ name }) => name) ?? [],
  );
  return (
    <>
      <SummaryStatistics
        facts={[
          {
            name: "Studies",
            value: formatInteger(studies.length),
            note: `${formatInteger(studies.reduce((sum, { sampleCount }) => sum + sampleCount, 0))} samples`,
          },
          {
            name: "Signatures",
            value: formatInteger(signatures.length),
            note: factors && `${formatInteger(factors.factors.length)} of them factors`,
          },
          meanConcordance !== null && {
            name: `Factor model's mean ${factorTerms.index}`,
            value: formatDecimal(meanConcordance, 3),
            note: validation.some(({ folds }) => !folds)
              ? "in external validation"
              : "in cross-validation",
          },
          primary?.meanConcordance && {
            name: `Meta-signature's mean ${metaTerms.index}`,
            value: formatDecimal(primary.meanConcordance.value, 3),
            note: `${primary.method}, ${metaResampling}`,
          },
        ]}
      />
      {appraisals
        .filter((appraisal) => getOverallResult(appraisal).concordance)
        .map((appraisal) => (
          <Card title={formatValidationTitle(appraisal)}>
            <ValidationSummary appraisal={appraisal} studies={studySummaries} />
          </Card>
        ))}
      <WarningList isCollapsible sentences={warnings} />
      {validation.length > 0 && (
        <InteractiveTable
          title="The factor model in each study"
          about={about}
          note={`${column.describeIndex(factorTerms)} ${describeRatios(validation)}`}
          rows={validation}
          columns={createValidationColumns(studies, studySummaries, validation)}
        />
      )}
      {metaSignature && (
        <InteractiveTable<HeldOut>
          title={`Each method ${metaResampling}`}
          about={about}
          note={`${metaSignature.crossValidation ? "Each patient is scored by models trained on the other folds" : "Each study is scored by a model trained without its outcomes"}. ${column.describeIndex(metaTerms)}`}
          rows={metaSignature.heldOut}
          columns={[
            {
              heading: "Method",
              getValue: ({ method }) => method,
              renderCell: ({ method }) => renderSignatureName(signatures, "meta-signature", method),
            },
            createConcordanceColumn(`Mean ${metaTerms.index}`, (row) => row.meanConcordance),
            ...metaSignature.studies.map(({ name }): Column<HeldOut> => {
              const value = (row: HeldOut) =>
                row.studies.find(({ study }) => study === name)?.concordance?.value;
              return {
                ...createDecimalColumn(name, value, 3, true),
                fields: { [`concordance_${name}`]: value },
              };
            }),
          ]}
        />
      )}
      {/* A run stored by release 0.1.0 has no `metrics`. */}
      <MetricTables
        metrics={(headlines as ResultSummary).metrics ?? []}
        renderTable={(table) => <InteractiveTable {...table} about={about} />}
      />
      <SignatureList
        title="Signatures and factors"
        about={about}
        request={{ run: status.runId }}
        size={100}
        empty="The run found none."
      />
      {survival && (
        <div class="grid">
          <Covariates
            title="Survival model: expression alone"
            about={about}
            signatures={signatures}
            rows={survival.expression}
          />
          <Covariates
            title="Survival model: all candidates"
            about={about}
            signatures={signatures}
            rows={survival.clinical}
          />
        </div>
      )}
      <StudyTable title="Studies" about={about} rows={studies} />
    </>
  );
}

/** Renders `name` as a link if `signatures` has one with that `kind` and name. */
function renderSignatureName(signatures: RunResponse["signatures"], kind: string, name: string) {
  const response = signatures.find((item) => item.kind === kind && item.name === name);
  return response ? <SignatureLink signature={response} /> : name;
}

type Covariate = NonNullable<ResultSummary["survival"]>["clinical"][number];

function Covariates({
  signatures,
  ...props
}: { title: string; about: string; rows: Covariate[] } & Pick<RunResponse, "signatures">) {
  const columns: Column<Covariate>[] = [
    {
      heading: "Covariate",
      getValue: ({ covariate }) => covariate,
      renderCell: ({ covariate }) => renderSignatureName(signatures, "factor", covariate),
    },
    column.createFractionColumn("Inclusion probability", ({ probability }) => probability),
  ];
  return (
    <InteractiveTable
      {...props}
      note="The covariates with the highest posterior inclusion probabilities."
      columns={columns}
    />
  );
}
