import { randomUUID } from "node:crypto";
import { type Api, type FinishedRun, type RunOptions, runToCompletion } from "@metafactor/api";
import { loadValue, saveValue } from "@metafactor/blobs";
import type { TaskContext } from "@metafactor/task";

/**
 * `save` uploads a value, such as a file's bytes, unless it is already stored. `load` downloads
 * one.
 */
export interface Workspace extends TaskContext {
  /** Calls `callback` with the API, and retries it if the connection is lost. */
  withApi: <T>(callback: (api: Api) => Promise<T>) => Promise<T>;
  runWorkflow: <Result>(
    workflow: string,
    input: unknown,
    options?: RunOptions,
  ) => Promise<FinishedRun<Result>>;
  close: () => Promise<void>;
}

/** Builds a `Workspace` client on `withApi`, for a local workspace or a remote deployment. */
export function createWorkspaceClient(
  withApi: Workspace["withApi"],
  close: Workspace["close"],
): Workspace {
  return {
    withApi,
    close,
    save: (value) => withApi((api) => saveValue(api.blobs, value)),
    load: (ref) => withApi((api) => loadValue(api.blobs, ref)),
    runWorkflow(workflow, input, options) {
      const submission = { runId: randomUUID(), workflow, input };
      return withApi((api) => runToCompletion(api, submission, options));
    },
  };
}
