import { setTimeout } from "node:timers/promises";
import { defineTask } from "@metafactor/task";
import * as embedded from "../../../workspace/src/test/workflows";

const defineTestTask = (kind, run) => defineTask({ kind, service: "factor", run });

const sleep = defineTestTask("sleep", ({ milliseconds }) => setTimeout(milliseconds, true));
const kill = defineTestTask("kill", async () => process.kill(process.pid, "SIGKILL"));
const quote = defineTestTask("quote", async ({ cell }) => {
  throw new RangeError(`Cannot use ${cell}\n    at ${cell}`);
});

const { stepTask, sumTask, reverseTask, faultInjectionTask } = embedded;
export const testTasks = [stepTask, sumTask, reverseTask, faultInjectionTask, sleep, kill, quote];

export const testWorkflows = {
  ...embedded.testWorkflows,
  sleeps: async (run, { count, ...input }) => ({
    result: await Promise.all(
      Array.from({ length: count }, (_, index) => run(sleep, { ...input, index })),
    ),
  }),
  kill: async (run) => ({ result: await run(kill, {}) }),
  quote: async (run, input) => ({ result: await run(quote, input) }),
};
