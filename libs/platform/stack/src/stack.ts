import { once } from "node:events";
import { appendFileSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInputError } from "@metafactor/errors";
import { acquireLock } from "@metafactor/lock";
import { createWriteError, watchFreeSpace } from "./disk";
import { createSecrets, prepareStackDirectory } from "./directory";
import { superviseProcess } from "./supervisor";
import { reserveFreePorts, getPortBindError, type ManagedProcess } from "./process";
import { buildPostgresUrl, startNats, startPostgres, startService } from "./servers";

export interface StackOptions {
  directory: string;
  /** The directory of the bundled services. */
  services: URL;
  port: number;
  /** The port of the explorer and the HTTP API. Defaults to any free port. */
  httpPort?: number;
  /** The thread count of each worker. Defaults to the available cores. */
  threads?: number;
  /** Per-service overrides of the default, which is one process with `threads` threads. */
  sizes?: Record<string, { processes: number; threads?: number }>;
  /** Overrides the size of each thread's matrix cache. */
  cacheMebibytes?: number;
  onRestart?: (name: string) => void;
}

export interface LocalStack {
  address: string;
  /** The explorer's URL, with the write token in its fragment. */
  link: string;
  tokenFiles: Record<"read" | "write", string>;
  logs: string;
  /** The latest process of each service and server. */
  programs: Map<string, ManagedProcess>;
  /** Aborts, with the error as its reason, when the disk is full or a log cannot be written. */
  failed: AbortSignal;
  stop: () => Promise<void>;
}

export function listServiceNames(services: URL): string[] {
  return readdirSync(services).map((file) => file.replace(/\.js$/, ""));
}

/** Starts a complete deployment on the loopback address, with its data in one directory. */
export async function startStack(options: StackOptions): Promise<LocalStack> {
  const { services, port, threads, sizes = {}, onRestart } = options;
  const directory = resolve(options.directory);
  const resolvePath = (...parts: string[]) => join(directory, ...parts);
  await prepareStackDirectory(directory);
  const lock = await acquireLock(resolvePath("lock"));
  if ("ownerSocket" in lock) {
    const remedy = "Stop it, or pass another --folder and --port.";
    throw createInputError({
      file: directory,
      message: "A stack is running in this directory.",
      remedy,
    });
  }
  const { release } = lock;
  const secrets = await createSecrets(resolvePath("secrets")).catch(async (error: unknown) => {
    await release();
    throw error;
  });
  const [postgresPort, natsPort, scoringPort, sparePort] = await reserveFreePorts(4);
  const { httpPort = sparePort } = options;
  const failure = new AbortController();
  const createLogWriter = (name: string) => (line: string) => {
    try {
      appendFileSync(resolvePath("logs", `${name}.log`), `${line}\n`);
    } catch (error) {
      failure.abort(createWriteError(directory, (error as Error).message));
    }
  };

  const programs = new Map<string, ManagedProcess>();
  const groups: string[][] = [];
  const stopping = new AbortController();
  const failing = once(failure.signal, "abort");
  const checkFreeSpace = watchFreeSpace(directory, stopping.signal, (error) =>
    failure.abort(error),
  );

  /** Starts programs concurrently, and restarts each whenever it exits. */
  async function startGroup(
    starts: [string, () => ManagedProcess | Promise<ManagedProcess>][],
  ): Promise<void> {
    groups.unshift(starts.map(([name]) => name));
    const starting = Promise.allSettled(
      starts.map(([name, start]) =>
        superviseProcess(start, {
          signal: stopping.signal,
          onStart(program) {
            programs.set(name, program);
            // A restart may have been in progress when `stop` was called.
            if (stopping.signal.aborted) void program.stop();
          },
          onRestart: () => onRestart?.(name),
          onFailure: ({ message }) => createLogWriter(name)(message),
        }),
      ),
    );
    // A service waits without a timeout for a server that a full disk has stopped.
    const started = await Promise.race([starting, failing.then(() => [])]);
    checkFreeSpace();
    failure.signal.throwIfAborted();
    for (const result of started) if (result.status === "rejected") throw result.reason;
  }

  async function stop(): Promise<void> {
    stopping.abort();
    for (const names of groups)
      await Promise.all(names.map(async (name) => programs.get(name)?.stop()));
    await release();
  }

  const createServerOptions = (name: string, port: number) => ({
    directory: resolvePath(name),
    port,
    secret: secrets[name],
    onLine: createLogWriter(name),
  });
  const [postgres, nats] = [
    createServerOptions("postgres", postgresPort),
    createServerOptions("nats", natsPort),
  ];
  const common = { NATS_URL: `127.0.0.1:${natsPort}`, NATS_TOKEN: nats.secret, DRAIN_SECONDS: 2 };
  const clients = { READ_TOKENS: secrets.read, WRITE_TOKENS: secrets.write };
  const gateway = {
    ...common,
    ...clients,
    WORKER_TOKENS: secrets.worker,
    PORT: port,
    HTTP_PORT: httpPort,
    DATABASE_URL: buildPostgresUrl(postgres),
    DATA_DIR: resolvePath("matrices"),
    DATABASE_DIR: resolvePath("postgres", "data"),
    PROJECTION: `127.0.0.1:${scoringPort}`,
  };
  const worker = {
    ...common,
    GATEWAY: `127.0.0.1:${port}`,
    TOKEN: secrets.worker,
    THREADS: threads,
    CACHE_MIB: options.cacheMebibytes,
  };
  const createServiceStarter = (
    name: string,
    label: string,
    settings: typeof gateway | typeof worker,
  ) =>
    [
      label,
      () => startService(new URL(`${name}.js`, services), settings, createLogWriter(label)),
    ] satisfies [string, unknown];

  try {
    checkFreeSpace();
    failure.signal.throwIfAborted();
    for (const [flag, requestedPort] of Object.entries({ port, "http-port": httpPort })) {
      const errorCode = await getPortBindError(requestedPort);
      if (!errorCode) continue;
      const message = `Port ${requestedPort} cannot be used (${errorCode}).`;
      throw createInputError({
        message,
        remedy: `Stop the process that listens on it, or pass another --${flag}.`,
      });
    }
    await startGroup([
      ["postgres", () => startPostgres(postgres)],
      ["nats", () => startNats(nats)],
    ]);
    await startGroup([createServiceStarter("gateway", "gateway", gateway)]);
    const workers = listServiceNames(services).filter((name) => name !== "gateway");
    await startGroup(
      workers.flatMap((name) =>
        Array.from({ length: sizes[name]?.processes ?? 1 }, (_, index) =>
          createServiceStarter(name, index === 0 ? name : `${name}-${index + 1}`, {
            ...worker,
            THREADS: sizes[name]?.threads ?? threads,
            ...(name === "projection" && { ...clients, PORT: scoringPort }),
          }),
        ),
      ),
    );
  } catch (error) {
    await stop();
    throw error;
  }
  const tokenFiles = {
    read: resolvePath("secrets", "read"),
    write: resolvePath("secrets", "write"),
  };
  const link = `http://127.0.0.1:${httpPort}/#token=${secrets.write}`;
  const [address, logs] = [`127.0.0.1:${port}`, resolvePath("logs")];
  return { address, link, tokenFiles, logs, programs, failed: failure.signal, stop };
}
