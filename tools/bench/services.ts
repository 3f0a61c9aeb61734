// Measures the services on real servers, and prints Markdown. It needs Linux and a build.
import { availableParallelism } from "node:os";
import { Argument, Command } from "commander";
import { formatMachine, formatTable } from "./markdown";
import { measureMemory } from "./services-memory";
import { measureOverhead } from "./services-overhead";
import { simulateScaling } from "./services-projection";
import { measureQueryLatency } from "./services-queries";
import { measureScaling } from "./services-scaling";
import { measureSchedulerThroughput } from "./services-scheduler";
import { measureAnalysisTime, type TimeOptions } from "./services-time";

const benchmarks = {
  overhead: measureOverhead,
  time: measureAnalysisTime,
  memory: measureMemory,
  scaling: measureScaling,
  scheduler: measureSchedulerThroughput,
  projection: simulateScaling,
  queries: measureQueryLatency,
};
const parsePositiveInteger = (text: string) => Math.max(1, Number.parseInt(text) || 1);

const command = new Command("npm run bench:services --")
  .description(
    "Measures a task's overhead, the time beside embedded mode, memory, scaling and queries.",
  )
  .addArgument(new Argument("[parts...]", "by default, all").choices(Object.keys(benchmarks)))
  .option(
    "--analysis <file>",
    "for `time` and `projection` (default: a simulation of the paper's size)",
  )
  .option("--workspace <directory>", "a workspace whose latest run `projection` replays")
  .option(
    "--threads <number>",
    "for embedded mode and each service",
    parsePositiveInteger,
    availableParallelism(),
  )
  .option("--repeats <number>", "repetitions of each timed analysis", parsePositiveInteger, 1)
  .option("--waves <number>", "batches of 50 runs, for `memory`", parsePositiveInteger, 3)
  .option("--runs <number>", "runs to store for `queries`", parsePositiveInteger, 1000)
  .parse();

const machine = formatMachine();
for (const [name, runBenchmark] of Object.entries(benchmarks)) {
  if (command.args.length > 0 && !command.args.includes(name)) continue;
  const tables = await runBenchmark(command.opts<TimeOptions & { waves: number; runs: number }>());
  for (const table of [tables].flat()) console.log(`${formatTable(table)}\n`);
}
console.log(machine);
