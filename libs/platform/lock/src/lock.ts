import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdir, mkdtempDisposable, readdir, rename, rm, symlink } from "node:fs/promises";
import { connect, createServer, type Socket } from "node:net";
import { hostname, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInputError } from "@metafactor/errors";

/*
 * The lock is a directory that contains its owner's listening socket. The kernel keeps the socket
 * open exactly as long as the owner process exists, even if it is blocked. To acquire the lock, a
 * process renames a directory with its socket onto the lock's path, which succeeds only if that
 * path is absent or empty. Socket names are unique, so removing a stale socket never removes a
 * newer one.
 */

export interface Lock {
  /** Sets the connection handler. Earlier connections are queued until then. */
  accept: (handle: (socket: Socket) => void) => void;
  release: () => Promise<void>;
}

const hostHash = createHash("sha256").update(hostname()).digest("hex").slice(0, 8);

/** Acquires the lock, or returns the socket path of the process that holds it. */
export async function acquireLock(directory: string): Promise<Lock | { ownerSocket: string }> {
  for (;;) {
    const names = await readdir(directory).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOENT") throw error;
      return [];
    });
    for (const name of names) {
      // On a network file system, a live socket of another host also refuses connections.
      if (!name.startsWith(`${hostHash}-`)) {
        throw createInputError({
          file: dirname(directory),
          message: "The workspace is locked by a command on another machine.",
          remedy: `Wait for it or use another workspace. If it is not running, delete ${directory}.`,
        });
      }
      const ownerSocket = join(directory, name);
      if (await withShortPath(ownerSocket, isListening)) return { ownerSocket };
      await rm(ownerSocket, { force: true });
    }
    const lock = await tryAcquireLock(directory);
    if (lock) return lock;
  }
}

async function tryAcquireLock(directory: string): Promise<Lock | undefined> {
  const name = `${hostHash}-${randomBytes(8).toString("hex")}`;
  const candidate = `${directory}-${name}`;
  const sockets = new Set<Socket>();
  let handle: ((socket: Socket) => void) | undefined;

  const server = createServer((socket) => {
    sockets.add(socket);
    socket.on("error", () => {}).on("close", () => sockets.delete(socket));
    handle?.(socket.unref());
  }).unref();
  function stopListening(): void {
    server.close();
    for (const socket of sockets) socket.destroy();
  }

  await mkdir(candidate, { mode: 0o700 });
  try {
    await withShortPath(candidate, (path) => once(server.listen(join(path, name)), "listening"));
    await rename(candidate, directory);
  } catch (error) {
    stopListening();
    await rm(candidate, { recursive: true, force: true });
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === "ENOTEMPTY" || code === "EEXIST") return undefined;
    if (syscall !== "listen") throw error;
    throw createInputError({
      file: directory,
      message: `The workspace cannot be locked, since no socket can be created there (${code}).`,
      remedy: "Put the workspace on a local disk.",
    });
  }

  return {
    accept(handler) {
      handle = handler;
      sockets.forEach((socket) => handler(socket.unref()));
    },
    async release() {
      await rm(join(directory, name), { force: true }).finally(stopListening);
    },
  };
}

async function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, "connect");
    return true;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ECONNREFUSED" || code === "ENOENT") return false;
    if (code === "EAGAIN" || code === "ECONNRESET") return true;
    throw error;
  } finally {
    socket.destroy();
  }
}

/**
 * Calls `callback` with a temporary symlink to `path`, since macOS limits socket paths to 103
 * bytes.
 */
export async function withShortPath<T>(
  path: string,
  callback: (path: string) => Promise<T>,
): Promise<T> {
  const parent = /^[\w/.-]{1,60}$/.test(tmpdir()) ? tmpdir() : "/tmp";
  await using directory = await mkdtempDisposable(join(parent, "mf-"));
  const link = join(directory.path, "to");
  await symlink(path, link);
  return await callback(link);
}
