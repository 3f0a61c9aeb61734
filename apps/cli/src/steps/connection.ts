import type { StudyFinder } from "@metafactor/analysis";
import type { Api } from "@metafactor/api";
import { createInputError, MetafactorError } from "@metafactor/errors";
import type { ResultMetadata, Workflow } from "@metafactor/records";
import { releaseVersion } from "@metafactor/release";
import {
  isWorkspace,
  openRemoteWorkspace,
  openWorkspace,
  type Workspace,
} from "@metafactor/workspace";
import { escapeControlCharacters } from "../terminal/escape";
import { databaseEntry, workerEntry } from "../threads/entries";
import { type Execution, getThreadCount } from "./execution";

/**
 * Where runs are stored: in the deployment at `server` if it is set, else in the directory
 * `workspace`.
 */
export interface ConnectionOptions {
  workspace: string;
  server?: string;
  execution: Execution;
}

/** The pipeline is imported lazily, so that a query starts without loading it. */
const workflows: Record<string, Workflow> = {
  analysis: async (run, input) =>
    (await import("@metafactor/pipeline")).createAnalysisWorkflow(releaseVersion)(run, input),
  projection: async (run, input) =>
    (await import("@metafactor/pipeline")).runProjectionWorkflow(run, input),
};

/** `seconds` is the timeout for retries while the server is unavailable. */
export async function connectToServer(server: string, { signal }: Execution, seconds?: number) {
  const { readClientOptions, findUnknownVariables } = await import("@metafactor/service");
  for (const { message, remedy } of findUnknownVariables(process.env)) {
    console.error(`warning: ${escapeControlCharacters(message)} ${remedy}`);
  }
  return openRemoteWorkspace(readClientOptions(server, process.env), {
    seconds,
    signal,
    onTransientError: ({ problems }) =>
      console.error(`${escapeControlCharacters(problems[0].message)} Waiting.`),
  });
}

/** Calls `work` with the deployment at `server`, or else the local workspace, and then closes it. */
export async function withWorkspace<T>(
  connection: ConnectionOptions,
  work: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  const workspace = await (connection.server === undefined
    ? openWorkspace({
        directory: connection.workspace,
        version: releaseVersion,
        workflows,
        threads: getThreadCount(connection.execution),
        workerEntry,
        databaseEntry,
      })
    : connectToServer(connection.server, connection.execution));
  return work(workspace).finally(workspace.close);
}

/** Throws if the workspace does not exist, for commands that must not create one. */
export function requireWorkspace(connection: ConnectionOptions): void {
  if (connection.server !== undefined || isWorkspace(connection.workspace)) return;
  const remedy = "Name one with --workspace, or a deployment with --server.";
  throw createInputError({
    file: connection.workspace,
    message: "There is no workspace here.",
    remedy,
  });
}

export async function withApi<T>(
  connection: ConnectionOptions,
  use: (api: Api) => Promise<T>,
): Promise<T> {
  requireWorkspace(connection);
  return withWorkspace(connection, (workspace) => workspace.withApi(use)).catch(
    rethrowNotFoundAsInputError,
  );
}

/**
 * Rethrows `not-found` as an input error, since the user named the missing run, study or signature.
 */
export function rethrowNotFoundAsInputError(error: unknown): never {
  const isNotFound = error instanceof MetafactorError && error.code === "not-found";
  throw isNotFound ? createInputError(...error.problems) : error;
}

export function createStudyFinder({ withApi }: Workspace): StudyFinder {
  return (study) => withApi(({ queries }) => queries.getStudy({ study }));
}

/** Downloads the files of a workflow's result. */
export function loadResultFiles({ load }: Workspace, files: NonNullable<ResultMetadata["files"]>) {
  return Promise.all(files.map(async ({ path, content }) => ({ path, text: await load(content) })));
}
