import { setFlagsFromString } from "node:v8";
import { createInputError, MetafactorError } from "@metafactor/errors";
import type { Logger } from "@metafactor/queue";
import { createLogger } from "./log";
import { startOperationsServer, type OperationsState } from "./operations";
import { openTracer, type Tracer } from "./tracer";
import { findUnknownVariables } from "./environment-variables";

export interface ServiceContext {
  log: Logger;
  operations: OperationsState;
  tracer?: Tracer;
  /** Aborts when shutdown begins. */
  stopping: AbortSignal;
  /** Exits with status 2, for a configuration error that is detected after startup. */
  exitMisconfigured: (error: MetafactorError) => never;
}

/** Starts a service, and returns its graceful shutdown function. */
type StartService = (context: ServiceContext) => Promise<() => Promise<void>>;

/** Runs a service from startup to shutdown. A configuration error exits with status 2. */
export async function runService(
  service: string,
  version: string,
  start: StartService,
): Promise<void> {
  // Transferred buffers count against a small heap, so V8 would run a full GC every few megabytes.
  setFlagsFromString("--heap-growing-percent=200");
  let log = createLogger(service, version, {});
  const exit = (status: number, fields: object): never => {
    log.error(fields, "Exiting after a fatal error");
    return process.exit(status);
  };
  const fail = (error: unknown) => exit(1, { error });
  // Node's default handler would print the error message, which may contain patient data.
  process.on("uncaughtException", fail);
  // A workflow's unhandled rejection would otherwise crash each gateway that resumes its run.
  process.on("unhandledRejection", (error) => log.error({ error }, "A rejection was not handled"));

  const exitMisconfigured = (error: MetafactorError) => exit(2, { problem: error.message });

  // PID 1 in a container ignores signals that have no handler, so install these before startup.
  let stop = () => Promise.resolve();
  const stopping = new AbortController();
  const drain = () => {
    if (stopping.signal.aborted) return;
    log.info({}, "Stopping");
    stopping.abort();
    stop().then(() => process.exit(0), fail);
  };
  process.on("SIGTERM", drain).on("SIGINT", drain);

  try {
    log = createLogger(service, version, process.env);
    const problems = findUnknownVariables(process.env);
    if (problems.length > 0) throw createInputError(...problems);
    const operations = await startOperationsServer(process.env, log);
    const tracer = await openTracer(service, version, process.env);
    const close = await start({
      log,
      operations,
      tracer,
      stopping: stopping.signal,
      exitMisconfigured,
    });
    stop = async () => {
      operations.ready = false;
      await close();
      await tracer?.close();
    };
    // The IPC channel exists only under `metafactor stack`, whose services exit when it does.
    process.on("disconnect", drain);
    if (process.send && !process.connected) return drain();
    log.info({}, "Ready");
  } catch (error) {
    // An input error during startup concerns the settings. A later one may contain patient data.
    if (isInputError(error)) exitMisconfigured(error);
    else fail(error);
  }
}

export function isInputError(error: unknown): error is MetafactorError {
  return error instanceof MetafactorError && error.code === "input";
}
