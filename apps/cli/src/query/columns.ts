// The columns of each table that `query` prints.
import type { PooledOutcome, QueryResponse, Signature, Study, StudyOutcome } from "@metafactor/api";
import {
  formatStudyVersions,
  getOutcomeTerms,
  getOutcomeTypes,
  getRatioTerms,
} from "@metafactor/messages";
import { type QueryColumn, formatCell } from "./table";

type Ratios = Pick<StudyOutcome, "hazardRatio" | "oddsRatio" | "outcomeType">;

export const formatShortRunId = (id: string) => id.slice(0, 8);
const formatTimestamp = (iso: string) => iso.slice(0, 16).replace("T", " ");

const getRatio = (result?: Ratios) => result?.hazardRatio ?? result?.oddsRatio;

/** In a terminal, `hazard_ratio` also shows the odds ratios, with the prefix `OR`. */
function createRatioColumns<Row>(getResult: (row: Row) => Ratios | undefined): QueryColumn<Row>[] {
  return [
    {
      name: "hazard_ratio",
      getValue: (row) => getResult(row)?.hazardRatio?.ratio,
      getHeading: (rows) => getRatioTerms(getOutcomeTypes(rows.map(getResult))).ratioField,
      format(row) {
        const [result, estimate] = [getResult(row), getRatio(getResult(row))];
        if (!estimate) return "-";
        return `${result?.oddsRatio ? "OR " : ""}${formatCell(estimate.ratio)} (${formatCell(estimate.lower)}-${formatCell(estimate.upper)})`;
      },
    },
    { name: "lower", getValue: (row) => getRatio(getResult(row))?.lower, tsvOnly: true },
    { name: "upper", getValue: (row) => getRatio(getResult(row))?.upper, tsvOnly: true },
    { name: "p_value", getValue: (row) => getRatio(getResult(row))?.pValue },
  ];
}

const pooledOddsRatioColumn: QueryColumn<{ pooled?: PooledOutcome }> = {
  name: "odds_ratio",
  getValue: ({ pooled }) => pooled?.oddsRatio?.ratio,
  tsvOnly: true,
};

const pooledColumns: QueryColumn<{ pooled?: PooledOutcome }>[] = [
  { name: "tested_in", getValue: ({ pooled }) => pooled?.studyCount ?? 0 },
  ...createRatioColumns<{ pooled?: PooledOutcome }>(({ pooled }) => pooled),
  { name: "heterogeneity", getValue: ({ pooled }) => pooled?.heterogeneity, tsvOnly: true },
];

export const formatFullName = ({ name, label, cautions }: Signature) =>
  [name, label && `(${label})`, ...cautions.map((caution) => `[${caution}]`)]
    .filter(Boolean)
    .join(" ");

/** Marks the columns named in `hiddenNames` as `tsvOnly`. */
function hideInTerminal<Row>(
  hiddenNames: string[],
  columns: QueryColumn<Row>[],
): QueryColumn<Row>[] {
  return columns.map((column) =>
    hiddenNames.includes(column.name) ? { ...column, tsvOnly: true } : column,
  );
}

/** Creates a column of study names, which the terminal shows as NAME@VERSION. */
function createStudiesColumn<Row>(
  name: string,
  getStudies: (row: Row) => [names: string[], versions: string[]],
): QueryColumn<Row> {
  return {
    name,
    getValue: (row) => getStudies(row)[0],
    format: (row) => formatCell(formatStudyVersions(...getStudies(row))),
  };
}

/** A column of each table that includes the signature columns. */
const sourceVersionsColumn: QueryColumn<{ signature: Signature }> = {
  name: "study_versions",
  getValue: ({ signature }) => signature.studyVersions,
  tsvOnly: true,
};

export const signatureColumn: QueryColumn<{ signature: Signature }>[] = [
  { name: "id", getValue: ({ signature }) => signature.id },
  { name: "kind", getValue: ({ signature }) => signature.kind },
  {
    name: "name",
    getValue: (row) => row.signature.name,
    format: (row) => formatFullName(row.signature),
  },
  { name: "label", getValue: ({ signature }) => signature.label, tsvOnly: true },
  { name: "cautions", getValue: ({ signature }) => signature.cautions, tsvOnly: true },
  { name: "run", getValue: ({ signature }) => signature.runName },
  { name: "run_id", getValue: ({ signature }) => signature.runId, tsvOnly: true },
  createStudiesColumn("studies", ({ signature }) => [signature.studies, signature.studyVersions]),
  { name: "genes", getValue: ({ signature }) => signature.geneCount },
];

export const studyColumns: QueryColumn<Study>[] = [
  { name: "study", getValue: ({ name }) => name },
  { name: "version", getValue: ({ version }) => version },
  { name: "latest", getValue: ({ latest }) => (latest ? "yes" : "no") },
  { name: "features", getValue: ({ featureCount }) => featureCount },
  { name: "samples", getValue: ({ sampleCount }) => sampleCount },
  { name: "patients", getValue: ({ patientCount }) => patientCount },
  { name: "events", getValue: ({ eventCount }) => eventCount },
  { name: "runs", getValue: ({ runCount }) => runCount },
  {
    name: "stored",
    getValue: ({ createdAt }) => createdAt,
    format: (row) => formatTimestamp(row.createdAt),
  },
  { name: "columns", getValue: ({ columns }) => columns, tsvOnly: true },
];

export const runColumns: QueryColumn<QueryResponse<"findRuns">["runs"][number]>[] = [
  {
    name: "run_id",
    getValue: (run) => run.status.runId,
    format: (run) => formatShortRunId(run.status.runId),
  },
  { name: "name", getValue: ({ status }) => status.name },
  { name: "state", getValue: ({ status }) => status.state },
  {
    name: "started",
    getValue: (run) => run.status.createdAt,
    format: (run) => formatTimestamp(run.status.createdAt),
  },
  { name: "release", getValue: ({ status }) => status.version, tsvOnly: true },
  { name: "signatures", getValue: ({ signatureCount }) => signatureCount },
  createStudiesColumn("studies", ({ studies, studyVersions }) => [studies, studyVersions]),
  { name: "study_versions", getValue: ({ studyVersions }) => studyVersions, tsvOnly: true },
];

export const signatureColumns: QueryColumn<
  QueryResponse<"listSignatures">["signatures"][number]
>[] = [
  ...hideInTerminal(["studies"], signatureColumn),
  ...pooledColumns,
  { name: "top_genes", getValue: ({ topGenes }) => topGenes },
  sourceVersionsColumn,
  pooledOddsRatioColumn,
];

export const loadingColumns: QueryColumn<QueryResponse<"getSignature">["loadings"][number]>[] = [
  { name: "feature", getValue: ({ feature }) => feature },
  { name: "symbol", getValue: ({ symbol }) => symbol },
  { name: "weight", getValue: ({ weight }) => weight },
  { name: "probability", getValue: ({ probability }) => probability },
];

export const scoreColumns: QueryColumn<{
  study: string;
  studyVersion: string;
  sample: string;
  score: number;
}>[] = [
  { name: "study", getValue: ({ study }) => study },
  { name: "sample", getValue: ({ sample }) => sample },
  { name: "score", getValue: ({ score }) => score },
  { name: "study_version", getValue: ({ studyVersion }) => studyVersion },
];

export const roleColumns = hideInTerminal<QueryResponse<"getGene">["roles"][number]>(
  ["genes", "feature", "features", "tested_in", "hazard_ratio", "p_value"],
  [
    ...signatureColumn,
    { name: "feature", getValue: ({ loading }) => loading.feature },
    { name: "features", getValue: ({ featureCount }) => featureCount },
    { name: "weight", getValue: ({ loading }) => loading.weight },
    { name: "probability", getValue: ({ loading }) => loading.probability },
    { name: "strength", getValue: ({ strength }) => strength },
    {
      name: "rank",
      getValue: ({ rank }) => rank,
      format: ({ rank, signature }) => `${rank}/${signature.geneCount}`,
    },
    { name: "direction", getValue: ({ direction }) => direction },
    ...pooledColumns,
    { name: "prognosis", getValue: ({ prognosis }) => prognosis },
    sourceVersionsColumn,
    pooledOddsRatioColumn,
  ],
);

export const matchColumns: QueryColumn<QueryResponse<"findSimilar">["matches"][number]>[] = [
  ...hideInTerminal(["studies"], signatureColumn),
  { name: "similarity", getValue: ({ similarity }) => similarity },
  { name: "direction", getValue: ({ direction }) => direction },
  { name: "shared", getValue: ({ sharedGeneCount }) => sharedGeneCount },
  { name: "top_shared", getValue: ({ topGenes }) => topGenes },
  sourceVersionsColumn,
];

export type OutcomeRow = Partial<StudyOutcome> & { heterogeneity?: number };

/** The terms of the studies' rows, without the pooled one. */
const getRowTerms = (rows: OutcomeRow[]) =>
  getOutcomeTerms(getOutcomeTypes(rows.filter(({ study }) => study)));

export const outcomeColumns: QueryColumn<OutcomeRow>[] = [
  { name: "study", getValue: ({ study }) => study },
  { name: "version", getValue: ({ studyVersion }) => studyVersion },
  { name: "role", getValue: ({ role }) => role },
  {
    name: "counted",
    getValue: ({ counted }) => (counted === undefined ? null : counted ? "yes" : "no"),
  },
  { name: "patients", getValue: ({ patientCount }) => patientCount },
  {
    name: "events",
    getValue: ({ eventCount }) => eventCount,
    getHeading: (rows) => `${getRowTerms(rows).event}s`,
  },
  { name: "coverage", getValue: ({ coverage }) => coverage },
  ...createRatioColumns<OutcomeRow>((row) => row),
  {
    name: "standard_error",
    getValue: (row) => getRatio(row)?.standardError,
    tsvOnly: true,
  },
  {
    name: "concordance",
    getValue: ({ concordance }) => concordance,
    getHeading: (rows) => (getRowTerms(rows).isBinary ? "auc" : "concordance"),
  },
  { name: "heterogeneity", getValue: ({ heterogeneity }) => heterogeneity, tsvOnly: true },
  { name: "run_id", getValue: ({ runId }) => runId, tsvOnly: true },
  { name: "note", getValue: ({ note }) => note },
  { name: "outcome_type", getValue: ({ outcomeType }) => outcomeType, tsvOnly: true },
  { name: "odds_ratio", getValue: ({ oddsRatio }) => oddsRatio?.ratio, tsvOnly: true },
];

export const replicationColumns: QueryColumn<
  QueryResponse<"findReplicating">["replications"][number]
>[] = [
  ...hideInTerminal(["studies", "genes"], signatureColumn),
  { name: "prognosis", getValue: ({ prognosis }) => prognosis },
  { name: "replications", getValue: ({ supporting }) => supporting.length },
  ...pooledColumns,
  createStudiesColumn("supporting", (row) => [row.supporting, row.supportingVersions]),
  createStudiesColumn("opposing", (row) => [row.opposing, row.opposingVersions]),
  sourceVersionsColumn,
  { name: "supporting_versions", getValue: (row) => row.supportingVersions, tsvOnly: true },
  { name: "opposing_versions", getValue: (row) => row.opposingVersions, tsvOnly: true },
  pooledOddsRatioColumn,
];

export type PropertyRow = [
  section: string,
  name: string,
  ...values: (string | number | undefined)[],
];

/**
 * Creates section, name and value columns. The terminal truncates values to `maxWidth` characters.
 */
export function createPropertyColumns(values: string[], maxWidth = 64): QueryColumn<PropertyRow>[] {
  return ["section", "name", ...values].map((name, index) => ({
    name,
    getValue: (row) => row[index],
    format(row) {
      const text = formatCell(row[index]);
      return index > 1 && text.length > maxWidth ? `${text.slice(0, maxWidth - 1)}…` : text;
    },
  }));
}
