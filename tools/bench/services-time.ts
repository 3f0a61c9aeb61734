import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { withTemporaryDirectory } from "./program";
import type { ResultTable } from "./benchmark";
import {
  computeMedianTimes,
  runCli,
  measureSeconds,
  type ElapsedTimes,
  withStack,
} from "./services-stack";

export interface TimeOptions {
  analysis?: string;
  threads: number;
  repeats: number;
}

/**
 * Times an uncached analysis, in embedded mode and on a new stack. Each service has `threads`
 * threads, like the embedded run; two factor workers have half as many each.
 */
export async function measureAnalysisTime({
  analysis,
  threads,
  repeats,
}: TimeOptions): Promise<ResultTable> {
  const layouts = ["embedded", "one factor worker", "two factor workers"];
  const seconds = layouts.map((): ElapsedTimes[] => []);
  let expected: string | undefined;

  for (let repeat = 0; repeat < repeats; repeat++) {
    for (const [workers, label] of layouts.entries()) {
      const factor = { processes: workers, threads: Math.ceil(threads / workers) };
      const timeAnalysis = async (
        directory: string,
        run: (...args: string[]) => Promise<unknown>,
      ) => {
        if (!analysis) await runCli(directory, ["simulate", "--size", "paper", "--out", "data"]);
        const file = analysis ? resolve(analysis) : "data/analysis.yaml";
        seconds[workers].push(
          await measureSeconds(() => run("run", file, "--threads", `${threads}`)),
        );
        const summary = await readFile(join(directory, "results/summary.json"), "utf8");
        const hashes = JSON.stringify((JSON.parse(summary) as { files: unknown }).files);
        if (hashes !== (expected ??= hashes)) throw new Error(`The bytes differ with ${label}.`);
      };
      await (workers === 0
        ? withTemporaryDirectory({}, (directory) =>
            timeAnalysis(directory, (...args) => runCli(directory, args)),
          )
        : withStack({ threads, sizes: { factor } }, ({ directory, runRemote }) =>
            timeAnalysis(directory, runRemote),
          ));
    }
  }
  const medians = seconds.map(computeMedianTimes);
  return {
    header: [`${threads} threads, the same bytes`, "wall seconds", "ratio", "CPU seconds", "ratio"],
    rows: medians.map((times, row) => [
      layouts[row],
      ...(["wall", "cpu"] as const).flatMap((key) => [
        times[key].toFixed(1),
        (times[key] / medians[0][key]).toFixed(2),
      ]),
    ]),
  };
}
