import { TransientError, retryWithBackoff } from "@metafactor/api";
import { createInputError } from "@metafactor/errors";
import { type Logger, type NatsOptions, createNatsQueue, type TaskQueue } from "@metafactor/queue";

/** Services may start in any order, so `call` is retried until `dependency` is reachable. */
export function waitForDependency<T>(
  dependency: string,
  log: Logger,
  call: () => Promise<T>,
): Promise<T> {
  const exitProcess = () => process.exit(1);
  process.once("disconnect", exitProcess);
  const onTransientError = (error: Error) => log.warn({ error }, `Waiting for ${dependency}`);
  return retryWithBackoff(call, { onTransientError }).finally(() =>
    process.off("disconnect", exitProcess),
  );
}

export function connectToNats(options: NatsOptions, log: Logger): Promise<TaskQueue> {
  return waitForDependency("NATS", log, async () => {
    let queue;
    try {
      queue = await createNatsQueue(options, log);
      await queue.ping();
      return queue;
    } catch (error) {
      await queue?.close();
      const { code = "", message } = error as NodeJS.ErrnoException;
      if (/^(CONNECTION_|TIMEOUT|DISCONNECT|E[A-Z_]+$)/.test(code) && !code.startsWith("ERR_")) {
        throw new TransientError(`NATS could not be reached (${code}).`);
      }
      throw createInputError({
        message: `NATS cannot be used (${message}).`,
        remedy: "Check the METAFACTOR_NATS variables, and that the server has JetStream.",
      });
    }
  });
}
