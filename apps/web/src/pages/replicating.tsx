import type { QueryRequest } from "@metafactor/api";
import { createCountColumn } from "@metafactor/components";
import { useLocation } from "preact-iso/router";
import type { JsonQueryResponse } from "../api/types";
import { usePages } from "../api/use-pages";
import * as column from "../parts/columns";
import { PrognosisBadge } from "../parts/indicators";
import { KindSelector, PageLayout } from "../parts/page";
import { buildUrl } from "../parts/links";
import { type Column, InteractiveTable } from "../parts/table";

type Row = JsonQueryResponse<"findReplicating">["replications"][number];

const columns: Column<Row>[] = [
  column.createSignatureColumn(({ signature }) => signature),
  {
    heading: "High score",
    getValue: ({ prognosis }) => prognosis,
    renderCell: ({ prognosis }) => <PrognosisBadge prognosis={prognosis} />,
    fields: { prognosis: ({ prognosis }) => prognosis },
    minor: true,
  },
  createCountColumn("Studies", ({ supporting }) => supporting.length),
  column.createStudiesColumn(
    "Supporting",
    (row) => row.supporting,
    (row) => row.supportingVersions,
  ),
  column.createStudiesColumn(
    "Opposing",
    (row) => row.opposing,
    (row) => row.opposingVersions,
  ),
];

export function ReplicatingSignaturesPage() {
  const { path, query, route } = useLocation();
  const minStudies = Math.max(1, Math.floor(Number(query.studies)) || 2);
  return (
    <PageLayout
      title="Replicating signatures"
      lead="Signatures that are associated with outcome, in the same direction, in several independent or held-out studies."
    >
      <div class="filters">
        <KindSelector />
        <label>
          In at least
          <input
            type="number"
            min={1}
            max={999}
            value={minStudies}
            onChange={({ currentTarget }) =>
              route(buildUrl(path, { ...query, studies: currentTarget.value }))
            }
          />
          {minStudies === 1 ? "study" : "studies"}
        </label>
      </div>
      <ReplicatingSignatureList
        title="Most supporting studies first"
        request={{ minStudies, kind: query.kind }}
      />
    </PageLayout>
  );
}

export function ReplicatingSignatureList(props: {
  title: string;
  request: QueryRequest<"findReplicating">;
  size?: number;
}) {
  const { title, request, size } = props;
  const rows = usePages("findReplicating", request, ({ replications }) => replications, { size });
  return (
    <InteractiveTable
      title={title}
      about="replicating"
      note="A study supports a signature if P < 0.05 there, without adjustment for multiple testing. Ratios are per standard deviation, pooled over all independent and held-out studies."
      empty="No stored signature replicates in so many studies."
      rows={rows}
      columns={[
        ...columns,
        ...column.createRatioColumns(rows.value?.rows, ({ pooled }) => pooled, "pooled "),
      ]}
    />
  );
}
