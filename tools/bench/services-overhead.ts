import { randomUUID } from "node:crypto";
import type { ResultTable } from "./benchmark";
import { computeMedianTimes, measureSeconds, withEchoStack } from "./services-stack";

const count = 500;

/** Measures the services' overhead per task, with a no-op task. */
export function measureOverhead(): Promise<ResultTable> {
  return withEchoStack("factor", { threads: 2 }, async (server) => {
    const rows = [];
    for (const [label, workflow, salt] of [
      ["one after another", "chain", undefined],
      ["all at once, on two threads", "fan", undefined],
      ["recalled, all at once", "fan", "same"],
    ] as const) {
      const run = () => server.runWorkflow(workflow, { count, salt: salt ?? randomUUID() });
      await run();
      const times = [
        await measureSeconds(run),
        await measureSeconds(run),
        await measureSeconds(run),
      ];
      const { wall, cpu } = computeMedianTimes(times);
      rows.push([label, ...[wall, cpu].map((seconds) => ((1000 * seconds) / count).toFixed(2))]);
    }
    return { header: [`${count} empty tasks`, "wall ms a task", "CPU ms a task"], rows };
  });
}
