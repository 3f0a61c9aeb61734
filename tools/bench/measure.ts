import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { createInlineRunner, type TaskRunner } from "@metafactor/task";
import { combineCosts, measureCost } from "./cost";
import { timeProgram, withTemporaryDirectory } from "./program";
import type { ResourceUsage } from "./benchmark";

/**
 * Times `callback(input)` in a new process, to include JIT compilation and isolate peak memory. The
 * benchmark's module must export `callback`; its input and output are serialized.
 */
export async function timeInSubprocess<Input, Output>(
  callback: (input: Input) => Output | Promise<Output>,
  input: Input,
): Promise<{ output: Output; cost: ResourceUsage }> {
  // This module is bundled into each benchmark, so `import.meta.url` is the benchmark's URL.
  const benchmarkUrl = import.meta.url;
  const exported = Object.entries((await import(benchmarkUrl)) as object);
  const name = exported.find(([, value]) => value === callback)?.[0];
  if (name === undefined) throw new Error(`The benchmark must export ${callback.name}.`);
  return withTemporaryDirectory({ input: serialize(input) }, async (directory) => {
    const trialPath = join(import.meta.dirname, "trial.mjs");
    const { peakBytes } = await timeProgram(directory, process.execPath, [
      trialPath,
      benchmarkUrl,
      name,
    ]);
    const bytes = await readFile(join(directory, "output"));
    const { output, cost } = deserialize(bytes) as { output: Output; cost: ResourceUsage };
    return { output, cost: { ...cost, peakBytes } };
  });
}

/**
 * Runs tasks sequentially, and sums their costs by kind and by stage. `watchMemory` is called
 * before each task, and returns a function that reads that task's peak memory.
 */
export function createMeteredRunner(
  runner = createInlineRunner(),
  watchMemory?: () => Promise<() => Promise<number>>,
) {
  const costs: Record<string, ResourceUsage> = {};
  let queue: Promise<unknown> = Promise.resolve();
  const run: TaskRunner = (task, input, stage) => {
    const result = queue.then(async () => {
      const readPeakBytes = await watchMemory?.();
      const { output, cost } = await measureCost(() => runner.run(task, input));
      if (readPeakBytes) cost.peakBytes = await readPeakBytes();
      for (const key of stage ? [task.kind, stage] : [task.kind]) {
        costs[key] = key in costs ? combineCosts([1, costs[key]], [1, cost]) : cost;
      }
      return output;
    });
    queue = result;
    return result;
  };
  return { ...runner, run, costs };
}
