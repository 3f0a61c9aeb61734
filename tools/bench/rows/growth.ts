// Measures each stage of an analysis on simulations larger than the papers' studies.
import { readFile, writeFile } from "node:fs/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { readAnalysis, submitAnalysis } from "@metafactor/analysis";
import { createCachedLoader, createFileBlobStore, saveValue } from "@metafactor/blobs";
import { DEFAULT_CACHE_BYTES } from "@metafactor/bus";
import { serializeSimulatedInputs } from "@metafactor/formats";
import { createAnalysisWorkflow } from "@metafactor/pipeline";
import { type SimulationDimensions, dimensionsBySize, simulateStudies } from "@metafactor/simulate";
import type { TaskRunner, TaskContext } from "@metafactor/task";
import { formatBytes, formatNumber, formatSeconds } from "../markdown";
import { createMeteredRunner, timeInSubprocess } from "../measure";
import { withTemporaryDirectory } from "../program";
import type { ResourceUsage, Benchmark } from "../benchmark";

const { paper } = dimensionsBySize;
const { meta, patients } = paper;

export const SIZES: Record<string, SimulationDimensions> = {
  "The papers' sizes": paper,
  "10× the genes": {
    ...paper,
    probes: 10 * paper.probes,
    experimentProbes: 10 * paper.experimentProbes,
    meta: { ...meta, commonGenes: 10 * meta.commonGenes, partialGenes: 10 * meta.partialGenes },
  },
  "10× the patients": {
    ...paper,
    patients: {
      discovery: 10 * patients.discovery,
      validation: 10 * patients.validation,
      halfArray: 10 * patients.halfArray,
    },
    meta: { ...meta, patients: meta.patients.map((count) => 10 * count) },
  },
  "20,000 × 3,300": {
    ...paper,
    probes: 20_000,
    experimentProbes: 10_000,
    patients: { ...patients, discovery: 3300 },
    meta: { ...meta, patients: [3300, ...meta.patients.slice(1)] },
  },
};

/** Fewer restarts and chains than the default, since each repeats the same computation. */
const REDUCED_SETTINGS = { factors: { restarts: 2, chains: 2 }, metaSignature: { chains: 2 } };

function createTaskContext(directory: string): TaskContext {
  const store = createFileBlobStore({ directory, scratch: directory, durable: false });
  return {
    load: createCachedLoader(store, DEFAULT_CACHE_BYTES),
    save: (value) => saveValue(store, value),
  };
}

export async function uploadAnalysis({
  directory,
  size,
}: {
  directory: string;
  size: SimulationDimensions;
}) {
  const simulation = simulateStudies({ size: "paper", seed: 1 }, size);
  const files = new Map(serializeSimulatedInputs(simulation).map(({ path, text }) => [path, text]));
  const content = { ...simulation.analysis };
  for (const [key, overrides] of Object.entries(REDUCED_SETTINGS))
    content[key] = { ...(content[key] as object), ...overrides };
  const { save } = createTaskContext(directory);
  return submitAnalysis(readAnalysis("analysis.yaml", JSON.stringify(content)), (path) =>
    save(Buffer.concat(Array.from(files.get(path)!, (text) => Buffer.from(text)))),
  );
}

/** Runs one task at a time, with values on disk as in a workspace. */
export async function runAnalysis({
  directory,
  analysis,
}: {
  directory: string;
  analysis: unknown;
}) {
  setFlagsFromString("--expose-gc");
  const collectGarbage = runInNewContext("gc") as () => void;
  const context = createTaskContext(directory);
  const outputs = new Map<string, Promise<unknown>>();
  const runTask: TaskRunner = (task, input) => task.run(input, context);
  const { run, costs } = createMeteredRunner({ ...context, run: runTask }, async () => {
    collectGarbage();
    // Writing 5 to `clear_refs` resets the peak resident set size to its current value.
    await writeFile("/proc/self/clear_refs", "5");
    return async () => {
      const status = await readFile("/proc/self/status", "utf8");
      return 1024 * Number(/VmHWM:\s*(\d+)/.exec(status)![1]);
    };
  });
  const stages = new Set<string>();
  const runMemoized: TaskRunner = (task, input, stage) => {
    const key = JSON.stringify([task.kind, input]);
    if (stage) stages.add(stage);
    if (!outputs.has(key)) outputs.set(key, run(task, input, stage));
    return outputs.get(key) as ReturnType<typeof task.run>;
  };
  await createAnalysisWorkflow("benchmark")(runMemoized, analysis);
  return { costs, stages: [...stages] };
}

export default (async () => {
  const results: Awaited<ReturnType<typeof runAnalysis>>[] = [];
  for (const size of Object.values(SIZES)) {
    await withTemporaryDirectory({}, async (directory) => {
      const { output: analysis } = await timeInSubprocess(uploadAnalysis, { directory, size });
      results.push((await timeInSubprocess(runAnalysis, { directory, analysis })).output);
    });
  }
  const [base, genes, patients, cohort] = results;
  const formatCost = (cost: ResourceUsage) =>
    `${formatSeconds(cost.cpuSeconds)}, ${formatBytes(cost.peakBytes)}`;
  const formatRatios = (large: ResourceUsage, small: ResourceUsage) =>
    (["cpuSeconds", "peakBytes"] as const)
      .map((key) => `${formatNumber(large[key] / small[key], 2)}×`)
      .join(", ");
  const rows = base.stages.map((stage) => [
    stage,
    formatCost(base.costs[stage]),
    formatRatios(genes.costs[stage], base.costs[stage]),
    formatRatios(patients.costs[stage], base.costs[stage]),
    formatCost(cohort.costs[stage]),
  ]);
  return { tables: [{ header: ["Stage: CPU, memory", ...Object.keys(SIZES)], rows }] };
}) satisfies Benchmark;
