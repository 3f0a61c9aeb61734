import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { deserializeError } from "@metafactor/api";
import { MetafactorError } from "@metafactor/errors";
import type { DatabaseResponse, StoreCall } from "./serve-database";

export interface DatabaseOptions {
  /** The module that calls `serveDatabase()`. */
  entry: URL;
  directory: string;
}

export interface DatabaseProcess {
  send: (call: StoreCall) => Promise<unknown>;
  close: () => Promise<void>;
}

/** Starts the database process. If it exits, it is restarted and its pending calls are retried once. */
export function superviseDatabase(options: DatabaseOptions): DatabaseProcess {
  let subprocess = spawnDatabase(options);
  let closed = false;

  function request(call: StoreCall) {
    if (subprocess.hasExited() && !closed) subprocess = spawnDatabase(options);
    return subprocess.request(call);
  }

  return {
    async send(call) {
      const reply = (await request(call)) ?? (await request(call));
      if (reply?.failure) throw deserializeError(reply.failure);
      if (reply) return reply.value;
      const message = `The database has stopped (${await subprocess.exitReason}).`;
      const remedy =
        "Check that there is free disk space and memory, then run the command again to resume.";
      throw new MetafactorError("unavailable", [{ file: options.directory, message, remedy }]);
    },
    close() {
      closed = true;
      return subprocess.close();
    },
  };
}

function spawnDatabase({ entry, directory }: DatabaseOptions) {
  // Optimising PGlite's WebAssembly doubles a command's CPU time, and used 500 MB more memory on
  // Node 24. `--liftoff-only` applies to a whole process, so PGlite cannot share one with the
  // kernels.
  const child = spawn(process.execPath, ["--liftoff-only", fileURLToPath(entry), directory], {
    stdio: ["ignore", "pipe", "ignore", "ipc"],
    serialization: "advanced",
    // Otherwise Ctrl-C would send SIGINT to the child before the run's cancellation was recorded.
    detached: true,
  });
  const pendingReplies: ((reply?: DatabaseResponse) => void)[] = [];
  let lastReply: Promise<DatabaseResponse | undefined> | undefined;
  let running = true;

  child.on("message", (reply: DatabaseResponse) => pendingReplies.shift()?.(reply));
  const fatalMessage = text(child.stdout!).catch(() => "");
  const exitReason = Promise.allSettled([once(child, "exit"), fatalMessage]).then(async () => {
    running = false;
    for (const resolve of pendingReplies.splice(0)) resolve();
    return (await fatalMessage) || String(child.signalCode ?? child.exitCode);
  });

  return {
    /** Resolves with the reason for the exit: the fatal error message, signal or exit code. */
    exitReason,
    hasExited: () => !running,
    /** Resolves with undefined if the process exits before it replies. */
    request: (call: StoreCall) =>
      (lastReply = new Promise<DatabaseResponse | undefined>((resolve) => {
        if (!running) return resolve(undefined);
        // A send error means that the process is exiting, and its exit resolves this promise.
        child.send(call, () => {});
        pendingReplies.push(resolve);
      })),
    async close() {
      await lastReply;
      if (child.connected) child.disconnect();
      await exitReason;
    },
  };
}
