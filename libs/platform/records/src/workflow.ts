import type { Ref, TaskRunner } from "@metafactor/task";
import type { ResultRecords } from "./records";

export interface WorkflowOutput<Result = unknown> {
  /** Small JSON, like a task's output: a `Ref`, or an object of `Ref`s. */
  result: Result;
  /** Saved by one of the workflow's tasks, and written to the database when the run ends. */
  records?: Ref<ResultRecords>;
}

/** `input` is untrusted JSON from a client, so a workflow must validate it. */
export type Workflow<Result = unknown> = (
  run: TaskRunner,
  input: unknown,
) => Promise<WorkflowOutput<Result>>;

/** The optional properties of a workflow's result that the store reads. */
export interface ResultMetadata {
  files?: { path: string; content: Ref<Uint8Array> }[];
  warnings?: string[];
  headlines?: unknown;
  /**
   * The studies for which this run's version becomes the latest. Defaults to all in its records.
   */
  definedStudies?: string[];
  provenance?: { seed?: number; settings: unknown; inputs: { file: string; sha256: string }[] };
}
