import { formatCount, formatInteger, formatList } from "@metafactor/messages";
import { useRoute } from "preact-iso/router";
import type { JsonQueryResponse } from "../api/types";
import { usePages } from "../api/use-pages";
import { Chart } from "../parts/chart";
import * as column from "../parts/columns";
import { buildUrl, formatSignatureName } from "../parts/links";
import { PrognosisBadge } from "../parts/indicators";
import { SummaryStatistics, KindSelector, PageLayout } from "../parts/page";
import { EmptyState, LoadBoundary } from "../parts/load-states";
import { type Column, InteractiveTable } from "../parts/table";
import { SearchPage } from "./search";

type Role = JsonQueryResponse<"getGene">["roles"][number];

const MAX_PLOTTED_SIGNATURES = 25;

const createColumns = (rows: Role[]): Column<Role>[] => [
  column.createSignatureColumn(({ signature }) => signature),
  column.createStudiesColumn(
    "Estimated in",
    ({ signature }) => signature.studies,
    ({ signature }) => signature.studyVersions,
  ),
  {
    heading: "Direction",
    getValue: ({ direction }) => direction,
    renderCell: ({ direction }) => <span class={`direction ${direction}`}>{direction}</span>,
  },
  column.createFractionColumn("Strength", ({ strength }) => strength),
  {
    heading: "Rank",
    getValue: ({ rank }) => rank,
    renderCell: ({ rank, signature }) =>
      `${formatInteger(rank)} of ${formatInteger(signature.geneCount)}`,
    fields: {
      rank: ({ rank }) => rank,
      genes: ({ signature }) => signature.geneCount,
      feature: ({ loading }) => loading.feature,
      weight: ({ loading }) => loading.weight,
      probability: ({ loading }) => loading.probability,
    },
    kind: "number",
    minor: true,
  },
  ...column
    .createRatioColumns(rows, ({ pooled }) => pooled, "signature's ")
    .map((item) => ({ ...item, minor: true })),
  {
    heading: "High expression",
    getValue: ({ prognosis }) => prognosis,
    renderCell: ({ prognosis }) => <PrognosisBadge prognosis={prognosis} />,
    fields: { prognosis: ({ prognosis }) => prognosis },
  },
];

export function GenePage() {
  const { params, query } = useRoute();
  const symbol = params.name ?? query.name;
  return symbol ? <Gene key={symbol} symbol={symbol} kind={query.kind} /> : <SearchPage />;
}

function Gene({ symbol, kind }: { symbol: string; kind?: string }) {
  const roles = usePages("getGene", { symbol, kind }, ({ roles }) => roles);
  return (
    <PageLayout
      eyebrow="Gene"
      title={roles.value?.first.symbol ?? symbol}
      lead="Its weight in each stored signature, across runs and studies."
    >
      <KindSelector />
      <LoadBoundary load={roles}>
        {({ rows, more }) =>
          rows.length === 0 ? (
            <EmptyState>
              No stored signature {kind && "of this kind "}involves this gene.{" "}
              <a href={buildUrl("/search", { text: symbol.slice(0, 3) })}>
                Search for similar names.
              </a>
            </EmptyState>
          ) : (
            <>
              <Summary roles={rows} partial={Boolean(more)} />
              <InteractiveTable
                title="Signatures that involve it"
                about={symbol}
                note="Strength is the gene's absolute weight divided by the signature's largest. “High expression” gives the prognosis for scores at which the gene is highly expressed, if the pooled P is under 0.05. It describes the signature, and is not a test of the gene alone."
                rows={roles}
                columns={createColumns(rows)}
              />
              <Chart
                about={symbol}
                data={rows.slice(0, MAX_PLOTTED_SIGNATURES).map(createWeightRow)}
                make={(figures, data) =>
                  figures.createWeightsFigure(
                    symbol,
                    data,
                    `Relative weight${rows.length > MAX_PLOTTED_SIGNATURES ? `, top ${MAX_PLOTTED_SIGNATURES} signatures` : ""}`,
                  )
                }
              />
            </>
          )
        }
      </LoadBoundary>
    </PageLayout>
  );
}

/** Each kind of signature has its own scale, so only relative weights can share an axis. */
function createWeightRow({ signature, strength, loading }: Role) {
  return {
    name: `${formatSignatureName(signature)} · ${signature.runName}`,
    weight: Math.sign(loading.weight ?? 0) * strength,
  };
}

function Summary({ roles, partial }: { roles: Role[]; partial: boolean }) {
  const studies = [...new Set(roles.flatMap(({ signature }) => signature.studies))];
  const runs = new Set(roles.map(({ signature }) => signature.runId));
  const formatPartialCount = (count: number) => `${formatInteger(count)}${partial ? "+" : ""}`;
  const countByPrognosis = (prognosis: string) =>
    formatPartialCount(roles.filter((role) => role.prognosis === prognosis).length);
  return (
    <SummaryStatistics
      facts={[
        {
          name: "Signatures",
          value: formatPartialCount(roles.length),
          note: !partial && `from ${formatCount(runs.size, "run")}`,
        },
        {
          name: "Studies",
          value: formatPartialCount(studies.length),
          note: formatList(studies, 2),
        },
        {
          name: "High expression, worse prognosis",
          value: countByPrognosis("worse"),
          note: "of those signatures",
        },
        {
          name: "High expression, better prognosis",
          value: countByPrognosis("better"),
          note: "of those signatures",
        },
      ]}
    />
  );
}
