import { createCountColumn, createRatioColumn, createTextColumn } from "@metafactor/components";
import type { ModelTerm } from "@metafactor/covariates";
import { capitalizeInitial, getOutcomeTerms } from "@metafactor/messages";
import { getRatioInterval } from "@metafactor/metrics";
import { ReportTable } from "../../page";
import type { ReportData } from "../../types";

function formatTerm({ covariate, unit, level, referenceLevel }: ModelTerm): string {
  if (covariate === undefined) return "recommended risk score, per SD";
  if (level !== undefined) return `${covariate}, ${level} against ${referenceLevel}`;
  return `${covariate}, per ${unit ?? "unit"}`;
}

export function CoefficientsSection({ meta, studies }: ReportData) {
  const models = meta?.covariateModels ?? [];
  // The terms of `clinical` are the first ones of `combined`.
  const rows = (models[0]?.terms ?? []).map((term, index) => ({ ...term, index }));
  if (rows.length === 0) return null;
  type Row = (typeof rows)[number];
  const { ratio, unfavorableOutcome, isBinary } = getOutcomeTerms(
    studies.filter(({ name }) => meta!.studies.some((study) => study.name === name)),
  );
  return (
    <ReportTable<Row>
      title={`${capitalizeInitial(ratio)}s${isBinary ? ` of ${unfavorableOutcome}` : ""} in the models with clinical covariates`}
      note="These models are fitted to the training studies, stratified by study and lightly penalised, and are then applied unchanged to test patients. The within-cohort clinical model under Comparisons is instead refitted to each test cohort. Missing values are imputed from the other terms, which the 95% intervals do not allow for. Studies counts those in which the term varies. The coefficients are in meta/coefficients.tsv."
      rows={rows}
      columns={[
        createTextColumn("Term", formatTerm),
        createCountColumn("Studies", ({ studyCount }) => studyCount),
        ...models.map(({ method, terms }) =>
          createRatioColumn<Row>(method, ({ index }) => {
            const term = terms.at(index);
            return (
              term &&
              getRatioInterval({ value: term.coefficient, standardError: term.standardError })
            );
          }),
        ),
      ]}
    />
  );
}
