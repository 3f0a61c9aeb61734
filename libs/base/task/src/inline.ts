import type { Ref, TaskRunner, TaskContext } from "./task";

/** Runs workflows on the calling thread, with values in memory and no memoisation. */
export function createInlineRunner(): TaskContext & { run: TaskRunner } {
  const values: unknown[] = [];
  const context: TaskContext = {
    load: <T>(ref: Ref<T>) => Promise.resolve(values[Number(ref.blob)] as T),
    save: (value) => Promise.resolve({ blob: String(values.push(value) - 1) }),
  };
  return {
    ...context,
    run: async (task, input) => roundTripJson(await task.run(roundTripJson(input), context)),
  };
}

/** Applies the serialisation that a bus applies to a task's input and output. */
function roundTripJson<T>(value: T): T {
  return JSON.parse(JSON.stringify(value)) as T;
}
