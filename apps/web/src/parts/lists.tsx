// The tables of runs, studies and signatures, which several pages show.
import type { QueryRequest } from "@metafactor/api";
import { createCountColumn } from "@metafactor/components";
import { describeRatios, MISSING_VALUE_TEXT } from "@metafactor/messages";
import type { ComponentChildren } from "preact";
import type { JsonQueryResponse, RunStatus, Study } from "../api/types";
import type { LoadState } from "../api/use-load";
import { type PagedRows, usePages } from "../api/use-pages";
import * as column from "./columns";
import { RunLink, StudyLink } from "./links";
import { formatDuration, getElapsedSeconds, RunStateBadge, Timestamp } from "./indicators";
import { type Column, InteractiveTable } from "./table";

interface ListProps {
  title: string;
  about?: string;
  empty?: ComponentChildren;
  actions?: ComponentChildren;
  size?: number;
}

export function createRunColumns<Row>(getItem: (row: Row) => RunStatus): Column<Row>[] {
  return [
    {
      heading: "Run",
      getValue: (row) => getItem(row).name,
      renderCell: (row) => (
        <div class="named">
          <RunLink id={getItem(row).runId} name={getItem(row).name} />
          <small>{getItem(row).runId.slice(0, 8)}</small>
        </div>
      ),
      fields: { id: (row) => getItem(row).runId, name: (row) => getItem(row).name },
    },
    {
      heading: "State",
      getValue: (row) => getItem(row).state,
      renderCell: (row) => <RunStateBadge state={getItem(row).state} />,
    },
    {
      heading: "Started",
      getValue: (row) => getItem(row).createdAt,
      renderCell: (row) => <Timestamp time={getItem(row).createdAt} />,
      minor: true,
    },
  ];
}

type RunRow = JsonQueryResponse<"findRuns">["runs"][number];

export function RunList({
  request,
  size,
  ...props
}: ListProps & { request: QueryRequest<"findRuns"> }) {
  // Other clients can start runs, so the list is polled even if all its runs have finished.
  const runs = usePages("findRuns", request, ({ runs }) => runs, { size, live: true });
  const seconds = ({ status }: RunRow) => getElapsedSeconds(status);
  const columns: Column<RunRow>[] = [
    ...createRunColumns<RunRow>(({ status }) => status),
    column.createStudiesColumn(
      "Studies",
      ({ studies }) => studies,
      ({ studyVersions }) => studyVersions,
    ),
    createCountColumn("Signatures", ({ status, signatureCount }) =>
      status.state === "finished" ? signatureCount : null,
    ),
    {
      heading: "Duration",
      getValue: seconds,
      renderCell: (row) =>
        seconds(row) === null ? MISSING_VALUE_TEXT : formatDuration(seconds(row)!),
      fields: { seconds },
      kind: "number",
      minor: true,
    },
  ];
  return <InteractiveTable {...props} rows={runs} columns={columns} />;
}

export function StudyTable({
  rows,
  ...props
}: ListProps & { rows: Study[] | LoadState<PagedRows<Study>> }) {
  const columns: Column<Study>[] = [
    {
      heading: "Study",
      getValue: ({ name }) => name,
      renderCell: ({ name, version, latest }) => (
        <div class="named">
          <StudyLink name={name} version={version} />
          {!latest && <small>not the latest version</small>}
        </div>
      ),
      fields: { study: ({ name }) => name, version: ({ version }) => version },
    },
    createCountColumn("Samples", (study) => study.sampleCount),
    createCountColumn("Features", (study) => study.featureCount, true),
    createCountColumn("With outcome", (study) => study.patientCount || null, true),
    createCountColumn("Events", (study) => (study.patientCount ? study.eventCount : null)),
    createCountColumn("Runs", (study) => study.runCount, true),
    {
      heading: "Stored",
      getValue: (study) => study.createdAt,
      renderCell: (study) => <Timestamp time={study.createdAt} />,
      minor: true,
    },
  ];
  return <InteractiveTable {...props} rows={rows} columns={columns} />;
}

type SignatureRow = JsonQueryResponse<"listSignatures">["signatures"][number];

export function SignatureList({
  request,
  size,
  ...props
}: ListProps & { request: QueryRequest<"listSignatures"> }) {
  const rows = usePages("listSignatures", request, ({ signatures }) => signatures, { size });
  const columns: Column<SignatureRow>[] = [
    column.createSignatureColumn(({ signature }) => signature, { withRun: !request.run }),
    column.createStudiesColumn(
      "Estimated in",
      ({ signature }) => signature.studies,
      ({ signature }) => signature.studyVersions,
    ),
    createCountColumn("Genes", ({ signature }) => signature.geneCount),
    column.createGenesColumn("Top genes", ({ topGenes }) => topGenes),
    ...column.createRatioColumns(rows.value?.rows, ({ pooled }) => pooled, "pooled "),
  ];
  const note = describeRatios(rows.value?.rows.map(({ pooled }) => pooled) ?? []);
  return <InteractiveTable {...props} note={note} rows={rows} columns={columns} />;
}

type Match = JsonQueryResponse<"findSimilar">["matches"][number];

export function MatchTable({ rows, ...props }: ListProps & { rows: LoadState<PagedRows<Match>> }) {
  const columns: Column<Match>[] = [
    column.createSignatureColumn(({ signature }) => signature),
    column.createFractionColumn("Similarity", ({ similarity }) => similarity),
    {
      heading: "Direction",
      getValue: ({ direction }) => direction,
      renderCell: ({ direction }) => direction || MISSING_VALUE_TEXT,
      minor: true,
    },
    createCountColumn("Shared genes", ({ sharedGeneCount }) => sharedGeneCount),
    createCountColumn("Genes", ({ signature }) => signature.geneCount, true),
    column.createGenesColumn("Top shared genes", ({ topGenes }) => topGenes),
  ];
  const note =
    "Similarity is the absolute cosine similarity of the two lists' weights, from 0 to 1.";
  return (
    <InteractiveTable
      empty="No stored signature shares a gene with it."
      {...props}
      note={note}
      rows={rows}
      columns={columns}
    />
  );
}
