import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { writeMinimalAnalysis } from "../../apps/cli/src/test/minimal-analysis";
import type { ResultTable } from "./benchmark";
import { runCli, readResidentMebibytes, withStack } from "./services-stack";

const RUNS_PER_BATCH = 50;
/** Small enough that the first batch fills the caches, so that later growth has another cause. */
const cacheMebibytes = 16;

/**
 * Measures each service's memory during batches of concurrent small runs, each with a different
 * seed.
 */
export function measureMemory({
  threads,
  waves,
}: {
  threads: number;
  waves: number;
}): Promise<ResultTable> {
  return withStack({ threads, cacheMebibytes }, async ({ stack, directory, runRemote }) => {
    await runCli(directory, ["simulate", "--size", "small", "--out", "data"]);
    writeMinimalAnalysis(join(directory, "data/analysis.yaml"));
    // Exclude Postgres: its postmaster process holds none of the queries' memory.
    const programs = [...stack.programs].filter(([name]) => name !== "postgres");
    const sampleMemory = () =>
      Promise.all(programs.map(([, { child }]) => readResidentMebibytes(child.pid!)));
    const header = ["resident MiB", "at the start"];
    const columns = [await sampleMemory()];

    for (let batch = 1; batch <= waves; batch++) {
      const seeds = Array.from(
        { length: RUNS_PER_BATCH },
        (_, index) => `${batch * RUNS_PER_BATCH + index}`,
      );
      const finished = Promise.all(
        seeds.map((seed) => runRemote("run", "data/brief.yaml", "--seed", seed, "--out", seed)),
      );
      let peaks = await sampleMemory();
      while (!(await Promise.race([finished, setTimeout(200)]))) {
        peaks = (await sampleMemory()).map((current, row) => Math.max(current, peaks[row]));
      }
      header.push(`peak in runs ${(batch - 1) * RUNS_PER_BATCH + 1} to ${batch * RUNS_PER_BATCH}`);
      columns.push(peaks);
    }
    return {
      header,
      rows: programs.map(([name], row) => [
        name,
        ...columns.map((column) => column[row].toFixed(0)),
      ]),
    };
  });
}
