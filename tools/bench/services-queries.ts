import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { parseAddresses, type QueryClient } from "@metafactor/api";
import { computeQuantile, createRange } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { buildPostgresUrl } from "@metafactor/stack";
import { openRemoteWorkspace } from "@metafactor/workspace";
import { loadRuns } from "./query-load";
import { drawGene, LOADINGS_PER_RUN } from "./query-records";
import type { ResultTable } from "./benchmark";
import { measureSeconds, withStack } from "./services-stack";

const CALL_COUNT = 100;

/**
 * Measures each query's latency from a client, through a gateway, to a Postgres with `runs` runs.
 */
export function measureQueryLatency({ runs }: { runs: number }): Promise<ResultTable> {
  return withStack({ threads: 1 }, async ({ stack, directory }) => {
    const readStackFile = (path: string) => readFile(join(directory, "stack", path), "utf8");
    const port = Number((await readStackFile("postgres/data/postmaster.pid")).split("\n")[3]);
    const secret = (await readStackFile("secrets/postgres")).trim();
    const start = performance.now();
    const storeSeconds = await loadRuns(buildPostgresUrl({ port, secret }), runs);
    console.error(`Loaded in ${((performance.now() - start) / 1000).toFixed(0)} s`);

    const token = await readFile(stack.tokenFiles.read, "utf8");
    const server = await openRemoteWorkspace({ addresses: parseAddresses(stack.address), token });
    const rows = await server
      .withApi((api) => timeQueries(api.queries, runs))
      .finally(server.close);
    const size = `${runs} runs, ${(runs * LOADINGS_PER_RUN) / 1e6} million loadings`;
    return {
      header: [size, "first ms", "median ms", "95th percentile ms", "mean CPU ms", "mean rows"],
      rows: [...rows, ["storing one more run", (1000 * storeSeconds).toFixed(0), "", "", "", ""]],
    };
  });
}

export async function timeQueries(api: QueryClient, runs: number): Promise<string[][]> {
  const random = new RandomGenerator("queries");
  const pick = <T>(items: T[]) => items[random.drawInteger(items.length)];
  const drawRunName = () => `run_${1 + random.drawInteger(runs)}`;
  const drawKind = () => pick(["", "", "factor", "signature", "meta-signature"]);
  const stored = (await api.listSignatures({ pageSize: 1000 })).signatures;
  const drawSignatureId = () => pick(stored).signature.id;
  const drawGeneList = (size: number) => [
    ...new Set(createRange(size).map(() => drawGene(random))),
  ];

  const calls: Record<string, () => Promise<unknown[]>> = {
    gene: async () => (await api.getGene({ symbol: drawGene(random), kind: drawKind() })).roles,
    replicating: async () =>
      (await api.findReplicating({ minStudies: 1 + random.drawInteger(8), kind: drawKind() }))
        .replications,
    "similar to a signature": async () =>
      (await api.findSimilar({ signature: drawSignatureId(), kind: drawKind() })).matches,
    "similar to a list of 20 to 2,000 genes": async () =>
      (await api.findSimilar({ genes: drawGeneList(pick([20, 200, 2000])) })).matches,
    outcome: async () => (await api.getOutcome({ signature: drawSignatureId() })).outcomes,
    "signatures of a study": async () =>
      (await api.listSignatures({ study: pick(stored).signature.studies[0] })).signatures,
    runs: async () => (await api.findRuns({})).runs,
    "difference of two runs": async () => {
      const [first, second] = [drawRunName(), drawRunName()];
      const other = first === "run_1" ? "run_2" : "run_1";
      return (await api.diffRuns({ first, second: second === first ? other : second })).signatures;
    },
    search: async () => (await api.search({ text: drawGene(random).slice(0, 3) })).genes,
  };
  const rows = [];
  for (const [label, call] of Object.entries(calls)) {
    const durations: number[] = [];
    let rowCount = 0;
    const { cpu } = await measureSeconds(async () => {
      while (durations.length < CALL_COUNT) {
        const start = performance.now();
        rowCount += (await call()).length;
        durations.push(performance.now() - start);
      }
    });
    const statistics = [
      durations[0],
      computeQuantile(durations, 0.5),
      computeQuantile(durations, 0.95),
      (1000 * cpu) / CALL_COUNT,
    ];
    rows.push([
      label,
      ...[...statistics, rowCount / CALL_COUNT].map((statistic) => statistic.toFixed(1)),
    ]);
  }
  return rows;
}
