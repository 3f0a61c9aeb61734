import { setTimeout } from "node:timers/promises";
import type { Workflow } from "@metafactor/records";
import { defineTask } from "@metafactor/task";

/** Returns its input after an optional sleep, so any further time is scheduling overhead. */
export const echoTask = defineTask({
  kind: "echo",
  service: "factor",
  run: (input: Omit<EchoWorkflowInput, "count"> & { index: number }) =>
    input.milliseconds ? setTimeout(input.milliseconds, input) : Promise.resolve(input),
});

export interface EchoWorkflowInput {
  count: number;
  salt: string;
  milliseconds?: number;
}

export const benchmarkWorkflows: Record<string, Workflow> = {
  async chain(run, input) {
    const { count, salt } = input as EchoWorkflowInput;
    for (let index = 0; index < count; index++) await run(echoTask, { index, salt });
    return { result: count };
  },
  async fan(run, input) {
    const { count, ...rest } = input as EchoWorkflowInput;
    await Promise.all(
      Array.from({ length: count }, (_, index) => run(echoTask, { index, ...rest })),
    );
    return { result: count };
  },
};
