import { getModuleVersion } from "./module-version";

export type ServiceName = "ingest" | "poe" | "regression" | "factor" | "projection" | "survival";

declare const contents: unique symbol;

/**
 * Identifies an immutable value in the blob store by the hash of its content. The value is any tree of
 * plain objects, arrays, strings, booleans, null, numbers (NaN and infinities too) and typed arrays.
 * An uploaded file is a `Ref<Uint8Array>`.
 */
export interface Ref<T> {
  readonly blob: string;
  readonly [contents]?: T;
}

export interface TaskContext {
  /** The value may be shared with other tasks, so it must not be mutated. */
  load: <T>(ref: Ref<T>) => Promise<T>;
  save: <T>(value: T) => Promise<Ref<T>>;
}

/**
 * A pure function that a worker runs. Input and output are small JSON values with finite numbers,
 * in which the order of an object's keys is not significant. Large values are passed as a `Ref`.
 */
export interface Task<Input, Output> {
  readonly kind: string;
  readonly service: ServiceName;
  /** A hash of the task's code and dependencies, which the build derives. */
  readonly version: number;
  readonly run: (input: Input, context: TaskContext) => Promise<Output>;
}

export type AnyTask = Task<never, unknown>;

export interface TaskDefinition<Input, Output> extends Omit<Task<Input, Output>, "version"> {
  /** The build derives the version. `never` also rejects one that comes from a spread. */
  readonly version?: never;
}

export function defineTask<Input, Output>(
  definition: TaskDefinition<Input, Output>,
): Task<Input, Output> {
  return { ...definition, version: getModuleVersion(definition.kind) };
}

/**
 * Runs a task, or returns its cached output. A workflow uses only this function, and no clock or
 * I/O, so calling it again resumes it. `stage` groups tasks for progress and timing.
 */
export type TaskRunner = <Input, Output>(
  task: Task<Input, Output>,
  input: NoInfer<Input>,
  stage?: string,
) => Promise<Output>;

/** Returns a `Run` that assigns every task to `stage`. */
export function withStage(run: TaskRunner, stage: string): TaskRunner {
  return (task, input) => run(task, input, stage);
}
