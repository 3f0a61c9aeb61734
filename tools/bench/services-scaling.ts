import { execFileSync } from "node:child_process";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { StageProgress } from "@metafactor/api";
import { computeMedian, computeQuantile } from "@metafactor/matrix";
import { parse, stringify } from "yaml";
import { withTemporaryDirectory } from "./program";
import type { ResultTable } from "./benchmark";
import { runCli, withStack } from "./services-stack";

interface SimulatedAnalysis {
  joinBy: string;
  studies: Record<string, object>;
  signatures: object;
  factors: { studies: string[] };
}

interface Trial {
  file: string;
  seeds: number[];
  /** Whether each worker is pinned to one core. */
  isPinned: boolean;
}

/** The results with one worker, and the results with two. */
type Pair = Awaited<ReturnType<typeof timeTwoRuns>>[];

const stageNames = ["factor search", "factor fit"];

/**
 * Times the factor stage of `simulate --size paper` on one and on two single-threaded workers. V8
 * uses background threads for compilation and garbage collection, so a worker exceeds one core
 * unless it is pinned, which models the Helm chart's limit of one CPU.
 */
export function measureScaling({ repeats }: { repeats: number }): Promise<ResultTable[]> {
  return withTemporaryDirectory({}, async (dataDirectory) => {
    const file = await writeFactorAnalysis(dataDirectory);
    const [pinned, unpinned]: Pair[][] = [[], []];
    for (let repeat = 0; repeat < repeats; repeat++) {
      // Alternate the order, so that drift in the machine's speed biases neither configuration.
      const order = repeat % 2 ? [2, 1] : [1, 2];
      const seeds = [2 * repeat + 1, 2 * repeat + 2];
      pinned.push(await timePair(order, { file, seeds, isPinned: true }));
      unpinned.push(await timePair(order, { file, seeds, isPinned: false }));
    }
    return [
      createSpeedupTable("workers held to a core each", pinned),
      createSpeedupTable("workers on any core", unpinned),
    ];
  });
}

async function writeFactorAnalysis(dataDirectory: string): Promise<string> {
  await runCli(dataDirectory, ["simulate", "--size", "paper", "--out", "."]);
  const analysis = parse(
    await readFile(join(dataDirectory, "analysis.yaml"), "utf8"),
  ) as SimulatedAnalysis;
  const { joinBy, signatures, factors } = analysis;
  const names = [...Object.keys(signatures), ...factors.studies];
  // With no outcomes, no other stage competes with the factor workers for the cores.
  const studies = Object.fromEntries(
    names.map((name) => [name, { ...analysis.studies[name], outcome: undefined }]),
  );
  const file = join(dataDirectory, "factors.yaml");
  await writeFile(file, stringify({ joinBy, studies, signatures, factors }));
  return file;
}

async function timePair(order: number[], trial: Trial): Promise<Pair> {
  const pair: Pair = [];
  for (const workers of order) pair[workers - 1] = await timeTwoRuns(workers, trial);
  if (pair[0].some(({ hashes }, run) => hashes !== pair[1][run].hashes))
    throw new Error("The bytes differ with two workers.");
  return pair;
}

/** Times two runs. The second has another seed, so it reuses no task of the factor stage. */
function timeTwoRuns(processes: number, { file, seeds, isPinned }: Trial) {
  const options = { threads: 1, sizes: { factor: { processes } } };
  return withStack(options, async ({ stack, runRemote, directory }) => {
    const workers = [...stack.programs].filter(([name]) => isPinned && name.startsWith("factor"));
    for (const [core, [, { child }]] of workers.entries()) {
      execFileSync("taskset", ["--all-tasks", "--cpu-list", "--pid", `${core}`, `${child.pid}`]);
    }
    const run = async (seed: number) => {
      await runRemote("run", file, "--seed", `${seed}`);
      const summary = await readFile(join(directory, "results/summary.json"), "utf8");
      const { files, stages } = JSON.parse(summary) as { files: unknown; stages: StageProgress[] };
      const [search, fit] = stageNames.map((stageName) =>
        stages.find(({ name }) => name === stageName)!,
      );
      if (search.reused + fit.reused > 0) throw new Error("A task of the stage was reused.");
      return {
        hashes: JSON.stringify(files),
        search: search.wallSeconds,
        fit: fit.wallSeconds,
        both: search.wallSeconds + fit.wallSeconds,
        inTasks: search.taskSeconds + fit.taskSeconds,
      };
    };
    return [await run(seeds[0]), await run(seeds[1])];
  });
}

function createSpeedupTable(title: string, pairs: Pair[]): ResultTable {
  const rows = ["just started", "after one run"].flatMap((state, run) =>
    [0, 1].map((extraWorkers) => {
      const seconds = (["search", "fit", "both", "inTasks"] as const).map((key) =>
        computeMedian(pairs.map((pair) => pair[extraWorkers][run][key])).toFixed(1),
      );
      const speedups = pairs.map((pair) => pair[0][run].both / pair[extraWorkers][run].both);
      const [minSpeedup, medianSpeedup, maxSpeedup] = [0, 0.5, 1].map((probability) =>
        computeQuantile(speedups, probability).toFixed(2),
      );
      return [
        `${extraWorkers + 1}, ${state}`,
        ...seconds,
        `${medianSpeedup}×`,
        extraWorkers ? `${minSpeedup} to ${maxSpeedup}` : "",
      ];
    }),
  );
  return {
    header: [title, "search, s", "fit, s", "both, s", "in tasks, s", "speed", "range"],
    rows,
  };
}
