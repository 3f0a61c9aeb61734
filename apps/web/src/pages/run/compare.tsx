import { createCountColumn } from "@metafactor/components";
import { MISSING_VALUE_TEXT } from "@metafactor/messages";
import { useLocation } from "preact-iso/router";
import { sendQuery } from "../../api/client";
import type { JsonQueryResponse } from "../../api/types";
import { useLoad, useQuery } from "../../api/use-load";
import * as column from "../../parts/columns";
import { buildUrl } from "../../parts/links";
import { EmptyState, LoadBoundary } from "../../parts/load-states";
import { type Column, InteractiveTable } from "../../parts/table";
import type { RunResponse } from "./run";

type Diff = JsonQueryResponse<"diffRuns">;

const createRunColumn = (
  heading: string,
  key: "first" | "second",
): Column<Diff["differences"][number]> => ({
  heading,
  getValue: (row) => row[key],
  // A 12-digit prefix distinguishes two hashes. The exported table has the full hash.
  renderCell: (row) =>
    row[key]?.replace(/^([0-9a-f]{12})[0-9a-f]{52}$/, "$1…") ?? MISSING_VALUE_TEXT,
  kind: "code",
});

const pairColumns: Column<Diff["signatures"][number]>[] = [
  column.createSignatureColumn(({ first }) => first, {
    heading: "This run",
    prefix: "this_",
    withRun: false,
  }),
  column.createSignatureColumn(({ second }) => second, {
    heading: "Other run",
    prefix: "other_",
    withRun: false,
  }),
  column.createFractionColumn("Similarity", ({ similarity }) => similarity),
  {
    heading: "Direction",
    getValue: ({ direction }) => direction,
    renderCell: ({ direction }) => direction || MISSING_VALUE_TEXT,
    minor: true,
  },
  createCountColumn("Shared genes", ({ sharedGeneCount }) => sharedGeneCount, true),
];

export function RunComparison({ status: { runId } }: RunResponse) {
  const { path, query, route } = useLocation();
  const diff = useLoad(`diffRuns ${runId} ${query.with}`, () =>
    query.with
      ? sendQuery("diffRuns", { first: runId, second: query.with })
      : Promise.resolve(null),
  );
  return (
    <LoadBoundary load={useQuery("findRuns", { state: "finished", pageSize: 1000 })}>
      {({ runs }) => {
        const others = runs.map(({ status }) => status).filter((other) => other.runId !== runId);
        if (others.length === 0) return <EmptyState>No other run has finished.</EmptyState>;
        return (
          <>
            <div class="filters">
              <label>
                Compare with
                <select
                  value={diff.value?.second.runId ?? ""}
                  onChange={({ currentTarget }) =>
                    route(buildUrl(path, { with: currentTarget.value }))
                  }
                >
                  <option value="">Choose a run</option>
                  {others.map((other) => (
                    <option value={other.runId}>
                      {other.name} ({other.runId.slice(0, 8)})
                    </option>
                  ))}
                </select>
              </label>
            </div>
            <LoadBoundary load={diff}>
              {(answer) =>
                answer ? (
                  <Differences {...answer} />
                ) : (
                  <EmptyState>
                    Choose a run, to see how its inputs, settings and signatures differ from these.
                  </EmptyState>
                )
              }
            </LoadBoundary>
          </>
        );
      }}
    </LoadBoundary>
  );
}

function Differences({ first: { name: about }, second, differences, signatures }: Diff) {
  return (
    <>
      <InteractiveTable
        title="What differs"
        about={about}
        note={`The other run is ${second.name} (${second.runId.slice(0, 8)}), ${second.state}.`}
        empty="Nothing: they had the same inputs and settings, and gave the same files."
        rows={differences}
        columns={[
          {
            heading: "Section",
            getValue: ({ section: formatSection }) => formatSection,
            minor: true,
          },
          { heading: "Name", getValue: ({ name }) => name, kind: "code" },
          createRunColumn("This run", "first"),
          createRunColumn("Other run", "second"),
        ]}
      />
      <InteractiveTable
        title="Signatures and their closest counterparts"
        about={about}
        rows={signatures}
        columns={pairColumns}
      />
    </>
  );
}
