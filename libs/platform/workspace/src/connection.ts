import { join } from "node:path";
import { type Api, createHandlers, createGrpcApi, openChannel, serveApi } from "@metafactor/api";
import { createFileBlobStore } from "@metafactor/blobs";
import { createThreadBus } from "@metafactor/bus";
import { createGateway } from "@metafactor/engine";
import { MetafactorError } from "@metafactor/errors";
import { acquireLock, type Lock, withShortPath } from "@metafactor/lock";
import type { Workflow } from "@metafactor/records";
import { createEmbeddedStore } from "@metafactor/store";
import { clearScratchDirectory } from "./layout";

export interface WorkspaceOptions {
  directory: string;
  /** The release version. A command does not connect to an owner process of another version. */
  version: string;
  workflows: Record<string, Workflow>;
  threads: number;
  /** A module with `export default serveTasks(tasks)`, from `@metafactor/bus`. */
  workerEntry: URL;
  /** A program that calls `serveDatabase()`, from `@metafactor/store`. */
  databaseEntry: URL;
}

export interface WorkspaceConnection {
  api: Api;
  close: () => Promise<void> | void;
}

/** Acquires the workspace lock, or connects as a client to the process that holds it. */
export async function connectToWorkspace(options: WorkspaceOptions): Promise<WorkspaceConnection> {
  const lock = await acquireLock(join(options.directory, "lock"));
  if ("ownerSocket" in lock) return connectToOwner(lock.ownerSocket, options);
  try {
    return await startOwner(lock, options);
  } catch (error) {
    await lock.release();
    throw error;
  }
}

async function startOwner(lock: Lock, options: WorkspaceOptions): Promise<WorkspaceConnection> {
  const { directory, version, workflows, threads, workerEntry, databaseEntry } = options;
  const scratch = await clearScratchDirectory(directory);
  const blobs = { directory: join(directory, "blobs"), scratch, durable: true };
  const bus = createThreadBus({ entry: workerEntry, threads, blobs });
  const store = createEmbeddedStore({
    entry: databaseEntry,
    directory: join(directory, "database"),
  });
  // The lock guarantees a single owner, so the previous owner's leases can be released immediately.
  // If the database cannot be opened, the next call reports the error.
  store.interruptRuns().catch(() => {});
  const lease = { owner: "embedded", seconds: 30 };
  const gateway = createGateway({
    version,
    workflows,
    store,
    bus,
    blobs: createFileBlobStore(blobs),
    lease,
  });

  let serving: ReturnType<typeof startGrpcServer> | undefined;
  lock.accept((socket) => {
    void (serving ??= startGrpcServer(gateway)).then(
      ({ injector }) => socket.destroyed || injector.injectConnection(socket),
    );
  });

  return {
    api: gateway,
    async close() {
      // Does not wait for clients. New connections block until the lock is released, then take
      // over.
      lock.accept(() => {});
      try {
        (await serving)?.server.forceShutdown();
        const ending = gateway.close();
        await Promise.all([bus.close(), ending]).finally(() => store.close());
        await clearScratchDirectory(directory);
      } finally {
        await lock.release();
      }
    },
  };
}

/** gRPC is imported lazily, because most commands have no client and start faster without it. */
async function startGrpcServer(api: Api) {
  const { Server, ServerCredentials } = await import("@grpc/grpc-js");
  const server = new Server();
  serveApi(server, await createHandlers(), api);
  return { server, injector: server.createConnectionInjector(ServerCredentials.createInsecure()) };
}

function connectToOwner(socket: string, { directory, version }: WorkspaceOptions) {
  return withShortPath(socket, async (path): Promise<WorkspaceConnection> => {
    const channel = await openChannel({ addresses: [{ target: `unix:${path}`, tls: false }] });
    const api = createGrpcApi(channel);
    try {
      // This first call opens the connection, while the short path exists.
      const ownerVersion = await api.version();
      if (ownerVersion === version) return { api, close: channel.close };
      const message = `The workspace is in use by metafactor ${ownerVersion}, and this is ${version}.`;
      const remedy = "Wait for that command to end, or use another workspace.";
      throw new MetafactorError("unavailable", [{ file: directory, message, remedy }]);
    } catch (error) {
      channel.close();
      throw error;
    }
  });
}
