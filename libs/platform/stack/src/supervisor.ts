import { setTimeout } from "node:timers/promises";
import pRetry from "p-retry";
import type { ManagedProcess } from "./process";

export interface SupervisorOptions {
  /** After it aborts, the program is not restarted. */
  signal: AbortSignal;
  onStart: (program: ManagedProcess) => void;
  onRestart: () => void;
  /** Called when a restart fails. The restart is then retried after a longer delay. */
  onFailure: (error: Error) => void;
}

/** Starts a program, and restarts it whenever it exits. Throws if the first start fails. */
export async function superviseProcess(
  start: () => ManagedProcess | Promise<ManagedProcess>,
  { signal, onStart, onRestart, onFailure }: SupervisorOptions,
): Promise<void> {
  async function launch(): Promise<void> {
    const program = await start();
    onStart(program);
    await program.ready;
    void program.ended.then(restart);
  }

  async function restart(): Promise<void> {
    await setTimeout(1000, undefined, { ref: false });
    await pRetry(() => (onRestart(), launch()), {
      retries: Infinity,
      minTimeout: 2000,
      maxTimeout: 30_000,
      unref: true,
      signal,
      onFailedAttempt: ({ error }) => onFailure(error),
    }).catch(() => {}); // `signal` has aborted, or `onFailure` has received the error.
  }
  await launch();
}
