import { resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Api, TransientError } from "@metafactor/api";
import { type Workspace, createWorkspaceClient } from "./client";
import { connectToWorkspace, type WorkspaceConnection, type WorkspaceOptions } from "./connection";
import { prepareWorkspaceDirectory } from "./layout";

/** More consecutive immediate failures than this cannot be explained by changes of owner. */
const MAX_RECONNECTS = 50;

/**
 * Opens a workspace, creating it if it is missing. If another process owns it, calls are sent to
 * that process, and this one takes over when it exits.
 */
export async function openWorkspace(rawOptions: WorkspaceOptions): Promise<Workspace> {
  const options = { ...rawOptions, directory: resolve(rawOptions.directory) };
  await prepareWorkspaceDirectory(options.directory);
  let current = connectToWorkspace(options);
  let closing: Promise<void> | undefined;

  const disconnect = (connection: Promise<WorkspaceConnection>) =>
    connection.then(
      ({ close }) => close(),
      () => {},
    );

  async function withApi<T>(callback: (api: Api) => Promise<T>): Promise<T> {
    for (let reconnectCount = 0; ; reconnectCount++) {
      const connection = current;
      const start = performance.now();
      try {
        if (closing) throw new TransientError();
        return await callback((await connection).api);
      } catch (error) {
        if (performance.now() - start > 1000) reconnectCount = 0;
        if (closing || reconnectCount === MAX_RECONNECTS) throw error;
        // Another call has closed this connection, which can cause any error, so retry on the new
        // one.
        if (connection !== current) continue;
        if (!(error instanceof TransientError)) throw error;
        current = disconnect(connection)
          .then(() => setTimeout(5 * reconnectCount))
          .then(() => connectToWorkspace(options));
      }
    }
  }

  await withApi((api) => api.version());
  return createWorkspaceClient(withApi, () => (closing ??= disconnect(current)));
}
