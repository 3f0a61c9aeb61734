import { setTimeout } from "node:timers/promises";

const CHECK_TIMEOUT_MS = 10_000;

/** Repeats `check` until `signal` aborts. A check that times out is unhealthy until it settles. */
export async function watchHealth(
  check: () => Promise<unknown>,
  intervalSeconds: number,
  signal: AbortSignal,
  report: (healthy: boolean) => void,
): Promise<void> {
  const reportUnlessAborted = (healthy: boolean) => void (signal.aborted || report(healthy));
  while (!signal.aborted) {
    const timer = globalThis.setTimeout(() => reportUnlessAborted(false), CHECK_TIMEOUT_MS);
    const [{ status }] = await Promise.allSettled([check()]);
    clearTimeout(timer);
    reportUnlessAborted(status === "fulfilled");
    await setTimeout(intervalSeconds * 1000);
  }
}
