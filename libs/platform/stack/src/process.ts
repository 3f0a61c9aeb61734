import { type ChildProcess, spawn, type SpawnOptions } from "node:child_process";
import { randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { MetafactorError } from "@metafactor/errors";

/** A server that runs as a child process. */
export interface ManagedProcess {
  child: ChildProcess;
  /** Rejects, with the last lines of output, if the process exits before it is ready. */
  ready: Promise<void>;
  ended: Promise<unknown>;
  stop: (signal?: NodeJS.Signals) => Promise<unknown>;
}

export interface ProcessOptions extends SpawnOptions {
  name: string;
  /** Matches the output line that signals readiness. */
  readyLine: RegExp;
  onLine?: (line: string) => void;
  /** The signal for a graceful shutdown. */
  stopSignal?: NodeJS.Signals;
}

export function startProcess(
  path: string,
  args: string[],
  options: ProcessOptions,
): ManagedProcess {
  const { name, readyLine, onLine, stopSignal = "SIGTERM" } = options;
  // Detached, so that Ctrl-C reaches only the parent, which stops its children in order.
  const child = spawn(path, args, { stdio: "pipe", detached: true, ...options });
  const killChild = () => child.kill(stopSignal);
  process.setMaxListeners(process.getMaxListeners() + 1).once("exit", killChild);
  const ended = once(child, "close")
    .catch(() => {})
    .finally(() => process.off("exit", killChild).setMaxListeners(process.getMaxListeners() - 1));

  const ready = new Promise<void>((resolve, reject) => {
    let lastLines: string[] = [];
    child.on("error", (error) => lastLines.push(error.message));
    for (const output of [child.stdout!, child.stderr!]) {
      createInterface(output).on("line", (line) => {
        lastLines = [...lastLines.slice(-2), line];
        onLine?.(line);
        if (readyLine.test(line)) resolve();
      });
    }
    void ended.then(() => {
      const message = `${name} did not start: ${lastLines.join(" ")}`;
      reject(new MetafactorError("unavailable", [{ message }]));
    });
  });
  ready.catch(() => {}); // Avoids an unhandled rejection if the caller never awaits `ready`.
  return { child, ready, ended, stop: (signal = stopSignal) => (child.kill(signal), ended) };
}

/** Searches PATH, and then Debian's directories for server executables. */
export function findExecutable(name: string): string | undefined {
  const postgres = "/usr/lib/postgresql";
  const versions = existsSync(postgres) ? readdirSync(postgres).sort((a, b) => +b - +a) : [];
  const directories = [
    ...(process.env.PATH ?? "").split(delimiter).filter(Boolean),
    "/usr/sbin",
    ...versions.map((version) => join(postgres, version, "bin")),
  ];
  return directories.map((directory) => join(directory, name)).find((path) => existsSync(path));
}

/** Returns the system error code if `port` cannot be bound on the loopback address. */
export async function getPortBindError(port: number): Promise<string | undefined> {
  const server = createServer().listen(port, "127.0.0.1");
  return once(server, "listening").then(
    async () => void (await once(server.close(), "close")),
    ({ code }: NodeJS.ErrnoException) => code,
  );
}

/** Below the ephemeral range, so that no outgoing connection takes a restarting server's port. */
const PORT_RANGE = { first: 11_000, count: 5000 };

/** Returns `count` free loopback ports, which stay reserved until this process exits. */
export async function reserveFreePorts(count: number): Promise<number[]> {
  const ports: number[] = [];
  const start = randomInt(PORT_RANGE.count);
  for (let step = 0; step < PORT_RANGE.count && ports.length < count; step++) {
    const port = PORT_RANGE.first + ((start + step) % PORT_RANGE.count);
    if ((await reservePort(port)) && !(await getPortBindError(port))) ports.push(port);
  }
  if (ports.length === count) return ports;
  throw new MetafactorError("unavailable", [{ message: "The loopback address has no free port." }]);
}

/** Reserves `port` across processes by binding it for UDP, which leaves the TCP port free. */
function reservePort(port: number): Promise<boolean> {
  const socket = createSocket("udp4").unref();
  return once(socket.bind(port, "127.0.0.1"), "listening").then(
    () => true,
    () => (socket.close(), false),
  );
}
