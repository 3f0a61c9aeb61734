import { randomUUID } from "node:crypto";
import type { ResultTable } from "./benchmark";
import { readCpuSeconds, measureSeconds, withEchoStack } from "./services-stack";

const [processes, workersPerProcess] = [2, 100];
const components = ["gateway", "postgres", "nats", "factor"];

const loads = [
  { label: "empty, in one run", runs: 1, count: 4000, milliseconds: 0 },
  { label: "empty, in 20 runs", runs: 20, count: 200, milliseconds: 0 },
  { label: "sleeping 1 s, in one run", runs: 1, count: 2000, milliseconds: 1000 },
  { label: "sleeping 1 s, one for each worker", runs: 1, count: 200, milliseconds: 1000 },
];

/** Measures one gateway's task throughput with 200 workers, and each component's CPU time. */
export function measureSchedulerThroughput(): Promise<ResultTable> {
  const sizes = { factor: { processes, threads: workersPerProcess } };
  return withEchoStack("many-workers", { sizes }, async (server, stack) => {
    const readComponentCpuSeconds = () =>
      Promise.all(
        components.map(async (component) => {
          const programs = [...stack.programs].filter(([name]) => name.startsWith(component));
          const seconds = await Promise.all(
            programs.map(([, { child }]) => readCpuSeconds(`${child.pid}`)),
          );
          return seconds.reduce((sum, value) => sum + value);
        }),
      );
    const submit = ({ runs, count, milliseconds }: (typeof loads)[number]) =>
      Promise.all(
        Array.from({ length: runs }, () =>
          server.runWorkflow("fan", { count, milliseconds, salt: randomUUID() }),
        ),
      );

    await submit(loads[1]);
    const rows = [];
    for (const load of loads) {
      const tasks = load.runs * load.count;
      const before = await readComponentCpuSeconds();
      const { wall } = await measureSeconds(() => submit(load));
      const costs = (await readComponentCpuSeconds()).map(
        (current, index) => (1000 * (current - before[index])) / tasks,
      );
      rows.push([
        `${tasks} ${load.label}`,
        wall.toFixed(1),
        (tasks / wall).toFixed(0),
        ...costs.map((cost) => cost.toFixed(2)),
      ]);
    }
    const costs = ["gateway's CPU ms a task", "Postgres's", "NATS's", "workers'"];
    return {
      header: [`${processes * workersPerProcess} workers`, "seconds", "tasks a second", ...costs],
      rows,
    };
  });
}
