import { MetafactorError } from "@metafactor/errors";
import pRetry from "p-retry";

/** The server or its connection was lost. The run has not failed: reconnect and submit it again. */
export class TransientError extends MetafactorError {
  constructor(
    message = "The process that was executing the run has stopped.",
    options?: ErrorOptions,
  ) {
    super("unavailable", [{ message, remedy: "Run the command again to resume." }], options);
  }
}

export interface RetryOptions {
  /** The maximum duration of one outage. The default is unlimited. */
  seconds?: number;
  /** After it aborts, an `TransientError` error throws the abort reason instead of being retried. */
  signal?: AbortSignal;
  /** Called with the first error of each outage. */
  onTransientError?: (error: TransientError) => void;
}

/** An attempt that lasts longer than this had connected, so its failure starts a new outage. */
const MAX_CONNECT_MS = 60_000;

/** Retries `call` with exponential backoff while it throws `TransientError`. */
export function retryWithBackoff<T>(
  call: () => Promise<T>,
  { seconds = Infinity, signal, onTransientError }: RetryOptions = {},
): Promise<T> {
  let attemptStart = 0;
  let outageStart: number | undefined;
  function runAttempt(): Promise<T> {
    attemptStart = performance.now();
    return call();
  }
  // `signal` is not passed to p-retry, which would also reject the call that cancels the run.
  return pRetry(runAttempt, {
    retries: Infinity,
    minTimeout: 50,
    factor: 1.2,
    maxTimeout: 1000,
    shouldRetry({ error }) {
      if (!(error instanceof TransientError)) return false;
      signal?.throwIfAborted();
      const now = performance.now();
      if (outageStart === undefined || now - attemptStart > MAX_CONNECT_MS) {
        outageStart = now;
        onTransientError?.(error);
      }
      return now - outageStart < seconds * 1000;
    },
  });
}
