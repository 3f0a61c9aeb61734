import { addAbortListener } from "node:events";
import { TransientError } from "./retry";

/** The maximum time for which a client may send or read nothing during a transfer. */
export const IDLE_TIMEOUT_MS = 300_000;

/** The error is retryable, since the client may only have been suspended. */
export function createIdleError(): TransientError {
  return new TransientError(
    `The client transferred nothing for ${IDLE_TIMEOUT_MS / 1000} seconds.`,
  );
}

/** Throws if one of `messages` takes longer than `IDLE_TIMEOUT_MS` to arrive. */
export async function* withIdleTimeout<Message>(messages: AsyncIterable<Message>) {
  const controller = new AbortController();
  const startTimer = () =>
    setTimeout(() => controller.abort(createIdleError()), IDLE_TIMEOUT_MS).unref();
  let timer = startTimer();
  try {
    for await (const message of iterateUntilAborted(messages, controller.signal)) {
      clearTimeout(timer);
      yield message;
      timer = startTimer();
    }
  } finally {
    clearTimeout(timer);
  }
}

/** Throws the reason of `signal` as soon as it aborts, even while waiting for a message. */
export async function* iterateUntilAborted<Message>(
  messages: AsyncIterable<Message>,
  signal: AbortSignal,
): AsyncGenerator<Message> {
  const iterator = messages[Symbol.asyncIterator]();
  let rejectPending: (reason: unknown) => void = () => {};
  const listener = addAbortListener(signal, () => rejectPending(signal.reason));
  try {
    for (;;) {
      signal.throwIfAborted();
      const result = await new Promise<IteratorResult<Message>>((resolve, reject) => {
        rejectPending = reject;
        iterator.next().then(resolve, reject);
      });
      if (result.done) return;
      yield result.value;
    }
  } finally {
    listener[Symbol.dispose]();
    // Not awaited, because `return` is queued behind a pending `next`.
    iterator.return?.().catch(() => {});
  }
}
