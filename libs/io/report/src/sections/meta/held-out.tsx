import {
  createConcordanceColumn,
  createDecimalColumn,
  createNumberColumn,
  createRatioColumn,
  createTextColumn,
} from "@metafactor/components";
import type { Concordance } from "@metafactor/evaluation";
import { drawForestPlot, type ForestPlotRow } from "@metafactor/figures";
import { getConcordanceInterval } from "@metafactor/metrics";
import {
  appendEndpoint,
  formatCount,
  formatCrossValidation,
  formatDecimal,
  describeEndpoints,
  formatModelName,
  getEndpoint,
  getOutcomeTerms,
  type OutcomeTerms,
  formatInteger,
  MISSING_VALUE_TEXT,
  formatPercent,
} from "@metafactor/messages";
import {
  createEvaluationColumns,
  createOutcomePanel,
  describeEvaluationColumns,
  describeIndex,
  describeOutcomePanels,
} from "../../outcome-panels";
import { ReportFigure, ReportTable } from "../../page";
import type { HeldOutMethod, ReportData, ReportMetaSignature } from "../../types";
import { extendDomain } from "../comparison-forests";
import { PooledFactorTable } from "./factors";

/** The number of columns without an interval that fit across the page. */
const STUDIES_PER_TABLE = 6;

export function getMetaTerms({ heldOut }: ReportMetaSignature): OutcomeTerms {
  return getOutcomeTerms(heldOut[0].studies.map(({ evaluation }) => evaluation));
}

export function MethodTable(meta: ReportMetaSignature) {
  const { heldOut, crossValidation } = meta;
  const terms = getMetaTerms(meta);
  return (
    <ReportTable<HeldOutMethod>
      label="methods"
      title={`${crossValidation ? "Cross-validated" : "Leave-one-study-out"} performance of each meta-signature method`}
      note={`${describeIndex(terms)}${heldOut.length > 1 ? " The method in bold is the primary one, which does not depend on these results. Paired differences are under All methods." : ""}`}
      rows={heldOut}
      columns={[
        {
          heading: "Method",
          renderCell: ({ method }) => (method === heldOut[0].method ? <b>{method}</b> : method),
        },
        createTextColumn("Description", ({ description }) => description),
        createConcordanceColumn(
          crossValidation ? terms.index : `Mean ${terms.index}`,
          ({ meanConcordance }) => meanConcordance,
        ),
        ...(crossValidation
          ? []
          : [{ heading: "Range over studies", kind: "number" as const, renderCell: formatRange }]),
      ]}
    />
  );
}

export function HeldOutSection(data: ReportData) {
  const { meta } = data;
  if (!meta) return null;
  const { studies, modelGenes, crossValidation } = meta;
  const [primary] = meta.heldOut;
  const rows = primary.studies.map((result, index) => ({
    ...result,
    name: studies[index].name,
    endpoint: getEndpoint(data.studies, studies[index].name),
  }));
  type Row = (typeof rows)[number];
  const { isBinary } = getMetaTerms(meta);
  const endpoints = describeEndpoints(
    data.studies,
    rows.map(({ name }) => name),
  );
  const incompleteGeneCount = modelGenes.filter((gene) => gene.studies < studies.length).length;
  return (
    <>
      <p>
        {crossValidation
          ? `In ${formatCrossValidation(crossValidation)}, each patient was scored by models whose genes, weights and sizes were all selected within the other folds.`
          : "In leave-one-study-out validation, each study was scored by models whose genes, weights and sizes were all selected within the other studies."}
      </p>
      {!crossValidation && <ConcordanceForests {...meta} />}
      <ReportTable<Row>
        title={`${formatModelName(primary.method)} in ${crossValidation ? "cross-validation" : "each held-out study"}`}
        note={`${endpoints ? `${endpoints} ` : ""}${describeEvaluationColumns(rows)} ${isBinary ? "The median split compares the patients above and below the median risk score" : "The odds ratio is that of a poor outcome in the same groups"}. Coverage is the proportion of the model's information that the study's genes provide.`}
        rows={rows}
        columns={[
          createTextColumn("Study", ({ name }) => name),
          ...createEvaluationColumns(rows),
          createRatioColumn(
            isBinary ? "Odds ratio, median split" : "Odds ratio",
            ({ oddsRatio }) => oddsRatio,
            "odds_ratio",
          ),
          createNumberColumn("Coverage", ({ coverage }) => coverage, formatPercent),
        ]}
      />
      <ReportFigure
        label="held-out curves"
        title={`${isBinary ? "ROC curves" : "Survival"} in ${crossValidation ? "cross-validation" : "the held-out studies"}, by the ${primary.method} risk score`}
        note={describeOutcomePanels(rows.map(({ evaluation }) => evaluation))}
        panels={rows.map(({ name, evaluation, endpoint }) =>
          createOutcomePanel(appendEndpoint(data.studies, name), evaluation, endpoint),
        )}
      />
      {!crossValidation && meta.heldOut.length > 1 && <StudyResultTables {...meta} />}
      {primary.method === "recommended" && (
        <p>
          {crossValidation
            ? `The saved model, meta/model.mfm, is the recommended one fitted to all patients. It uses ${formatInteger(modelGenes.length)} of the ${formatCount(meta.allGenes, "gene")}. The weights are in meta/model-weights.tsv.`
            : `The saved model, meta/model.mfm, is the recommended one fitted to all ${studies.length} studies. It uses ${formatInteger(modelGenes.length)} of their ${formatCount(meta.allGenes, "gene")}, including ${formatInteger(incompleteGeneCount)} that at least one study did not measure. The weights are in meta/model-weights.tsv.`}
        </p>
      )}
      <PooledFactorTable {...meta} />
    </>
  );
}

function StudyResultTables(meta: ReportMetaSignature) {
  const columns = meta.studies.map(({ name }, index) =>
    createDecimalColumn<HeldOutMethod>(
      name,
      ({ studies }) => studies[index].evaluation.concordance?.value,
      3,
    ),
  );
  const chunks = Map.groupBy(columns, (_, index) => Math.floor(index / STUDIES_PER_TABLE));
  return [...chunks].map(([chunkIndex, chunk]) => (
    <ReportTable<HeldOutMethod>
      title={`${getMetaTerms(meta).index} of every method in each held-out study${chunkIndex > 0 ? ", continued" : ""}`}
      note="Standard errors are in meta/concordance.tsv."
      rows={meta.heldOut}
      columns={[createTextColumn("Method", ({ method }) => method), ...chunk]}
    />
  ));
}

function ConcordanceForests(meta: ReportMetaSignature) {
  const { indexTitle, indexLabel } = getMetaTerms(meta);
  const createRow = (
    name: string,
    concordance: Concordance | null,
    pooled = false,
  ): ForestPlotRow[] =>
    concordance ? [{ ...getConcordanceInterval(concordance), name, pooled }] : [];
  const panels = meta.heldOut
    .filter(({ method }, index) => index === 0 || method === "poe")
    .map(({ method, studies, meanConcordance }) => ({
      title: method === "poe" ? "The method of Shen et al." : formatModelName(method),
      rows: [
        ...studies.flatMap(({ evaluation }, index) =>
          createRow(meta.studies[index].name, evaluation.concordance),
        ),
        ...createRow("Mean", meanConcordance, true),
      ],
    }))
    .filter(({ rows }) => rows.length > 0);
  const domain = extendDomain(
    panels.flatMap(({ rows }) => rows),
    0.45,
    0.75,
  );
  return (
    <ReportFigure
      title={`${indexTitle} in the held-out studies`}
      note="Bars are 95% confidence intervals. That of the mean allows for heterogeneity between studies, but is not a prediction interval for a new study. The dashed line marks chance."
      panels={panels.map(({ title, rows }) => ({
        title,
        draw: (canvas) =>
          drawForestPlot({ rows, domain, reference: 0.5, label: indexLabel }, canvas),
      }))}
    />
  );
}

function formatRange({ studies }: HeldOutMethod): string {
  const values = studies.flatMap(({ evaluation }) => evaluation.concordance?.value ?? []);
  return values.length > 0
    ? `${formatDecimal(Math.min(...values))} to ${formatDecimal(Math.max(...values))}`
    : MISSING_VALUE_TEXT;
}
