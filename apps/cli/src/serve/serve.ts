import { randomBytes } from "node:crypto";
import { resolveStoredAnalysis } from "@metafactor/analysis";
import { createThreadPool, type ThreadPool } from "@metafactor/bus";
import type { Logger } from "@metafactor/queue";
import { releaseVersion } from "@metafactor/release";
import { createScorer, startLocalServer } from "@metafactor/service";
import { isWorkspace, createReconnectingApi, type Workspace } from "@metafactor/workspace";
import type { ScoringRequest } from "@metafactor/api";
import { type CommandContext, waitUntilStopped } from "../commands/command";
import type { ServeSettings } from "../commands/serve";
import { connectToServer, withWorkspace } from "../steps/connection";
import { escapeControlCharacters } from "../terminal/escape";
import { explorerDirectory, scorerEntry } from "../threads/entries";
import { printServerAddresses } from "./print-addresses";
import { writeTokenFile } from "./token-file";

/** Short, because an interactive user should see an error instead of waiting through an outage. */
const RETRY_TIMEOUT_SECONDS = 5;

/**
 * Serves the workspace, or the deployment at `--server`, until the process receives a stop signal.
 */
export async function serveWorkspace(call: CommandContext<ServeSettings>): Promise<void> {
  if (call.server !== undefined) {
    const server = await connectToServer(call.server, call.execution, RETRY_TIMEOUT_SECONDS);
    const score = createScorer(server.score);
    const scoring = {
      call: <Result>(request: unknown) => score(request as ScoringRequest) as Promise<Result>,
    };
    return listenUntilStopped(call, server, scoring).finally(server.close);
  }
  if (!isWorkspace(call.workspace))
    console.error(`${escapeControlCharacters(call.workspace)} is a new workspace.`);
  const scoring = createThreadPool(scorerEntry, 1, undefined);
  await withWorkspace(call, (workspace) => listenUntilStopped(call, workspace, scoring)).finally(
    scoring.close,
  );
}

async function listenUntilStopped(
  { workspace: directory, server, json, execution, settings }: CommandContext<ServeSettings>,
  workspace: Workspace,
  scoring: Pick<ThreadPool, "call">,
): Promise<void> {
  const { port, grpcPort, anyone } = settings;
  const stopped = waitUntilStopped(execution.signal);
  // Regenerated at each start, since a process that later binds the port may receive the old token.
  const token = anyone ? undefined : randomBytes(24).toString("hex");
  const listener = await startLocalServer({
    version: releaseVersion,
    scoring,
    grpcPort,
    token,
    log,
    api: createReconnectingApi(workspace),
    httpPort: port,
    explorer: explorerDirectory,
    readAnalysis: resolveStoredAnalysis,
  });
  let file;
  try {
    if (token)
      file = await writeTokenFile(
        token,
        listener.httpPort,
        server === undefined ? directory : undefined,
      );
    printServerAddresses(
      { httpPort: listener.httpPort, grpcPort: listener.port, token, tokenFile: file?.path },
      json,
    );
    await stopped;
  } finally {
    await Promise.all([listener.close(0), file?.remove()]);
  }
}

/** Logs only server errors, since clients receive their request errors in the response. */
const log: Logger = { debug() {}, info() {}, warn: logError, error: logError };

function logError({ error }: { error?: unknown }): void {
  if (error instanceof Error) console.error(`warning: ${escapeControlCharacters(error.message)}`);
}
