import { setTimeout } from "node:timers/promises";
import { TransientError, type RunProgress, serializeError } from "@metafactor/api";
import { MetafactorError } from "@metafactor/errors";
import type { Workflow } from "@metafactor/records";
import { createDuplicateRunIdError, type NewRun, SUSPECT_TAKEOVER_COUNT } from "@metafactor/store";
import { ActiveRun, type RunServices } from "./active-run";

/** Publishes and receives progress events among the gateways that share a store. */
export interface PeerEvents {
  publishProgress(runId: string, progress: RunProgress): void;
  /** Returns a function that unsubscribes `listener`. */
  onProgress(runId: string, listener: (progress: RunProgress) => void): () => void;
}

export interface RunSchedulerOptions extends RunServices {
  version: string;
  workflows: Record<string, Workflow>;
  /** If set, the gateway also takes over runs whose lease has expired. */
  peers?: PeerEvents;
}

const PUBLISH_INTERVAL_MS = 100;
const MAX_TAKEOVERS = 5;

/** Tracks the runs that one gateway drives, and renews their leases. */
export class RunScheduler {
  readonly active = new Map<string, ActiveRun>();
  closed = false;
  private readonly heartbeat: NodeJS.Timeout;
  private isHeartbeatPending = false;

  constructor(private readonly options: RunSchedulerOptions) {
    this.heartbeat = setInterval(
      () => this.runHeartbeat(),
      (options.lease.seconds * 1000) / 5,
    ).unref();
    this.runHeartbeat();
  }

  startRun(row: Omit<NewRun, "version">): ActiveRun {
    if (this.closed) throw new TransientError();
    const { workflows, version } = this.options;
    let run = this.active.get(row.id);
    if (run && (run.row.workflow !== row.workflow || run.row.inputJson !== row.inputJson)) {
      throw createDuplicateRunIdError(row.id);
    }
    if (!run) {
      run = new ActiveRun({ ...row, version }, workflows[row.workflow], this.options);
      this.active.set(row.id, run);
      const removeRun = () => this.active.delete(row.id);
      run.ended.then(removeRun, removeRun);
      this.publishProgress(row.id, run).catch(() => {}); // `watch` and `result` report the error.
    }
    return run;
  }

  /**
   * Interrupts the active runs and releases their leases, so that a peer can take over immediately.
   */
  async close(): Promise<void> {
    this.closed = true;
    clearInterval(this.heartbeat);
    const runs = [...this.active];
    for (const [, run] of runs) run.stop(new TransientError());
    await Promise.allSettled(runs.map(([, run]) => run.ended));
    if (this.options.peers) await this.renewLeases(runs, 0).catch(() => {}); // On failure, the leases expire.
  }

  private runHeartbeat(): void {
    if (this.isHeartbeatPending) return;
    this.isHeartbeatPending = true;
    void this.maintainLeases()
      .then(() => this.takeOverExpiredRuns())
      .catch(() => {}) // The next heartbeat retries.
      .finally(() => (this.isHeartbeatPending = false));
  }

  /** Renews the leases, and stops each run that another gateway has cancelled or taken over. */
  private async maintainLeases(): Promise<void> {
    const runs = [...this.active];
    await Promise.allSettled(runs.map(([, run]) => run.started));
    const leasedIds = new Set(await this.renewLeases(runs, this.options.lease.seconds));
    for (const [id, run] of runs) if (!leasedIds.has(id)) run.stop(new TransientError());
  }

  private async renewLeases(runs: [string, ActiveRun][], seconds: number): Promise<string[]> {
    if (runs.length === 0) return [];
    const { store, lease } = this.options;
    const rows = runs.map(([id, { progress }]) => ({ id, progress }));
    return store.renewLeases(rows, { owner: lease.owner, seconds });
  }

  /**
   * Takes over runs whose lease has expired. A run with many takeovers may be crashing its
   * gateways, so only one such run is driven at a time, which attributes the next crash to it.
   */
  private async takeOverExpiredRuns(): Promise<void> {
    const { peers, store, lease, workflows, onRun } = this.options;
    if (!peers) return;
    for (const row of await store.findAbandonedRuns(lease.owner, [...this.active.keys()])) {
      if (!Object.hasOwn(workflows, row.workflow)) continue;
      if (row.takeovers >= MAX_TAKEOVERS) {
        const error = createTakeoverLimitError(row.takeovers + 1);
        await store.failRun(row.id, serializeError(error));
        onRun?.(row.id, "failed", error);
      } else if (row.takeovers < SUSPECT_TAKEOVER_COUNT || !this.hasCrashProneRun())
        this.startRun(row);
    }
  }

  private hasCrashProneRun(): boolean {
    return [...this.active.values()].some(
      ({ row, progress }) =>
        (row.takeovers ?? 0) >= SUSPECT_TAKEOVER_COUNT && progress.computed === 0,
    );
  }

  private async publishProgress(runId: string, run: ActiveRun): Promise<void> {
    const { peers } = this.options;
    if (!peers) return;
    for await (const progress of run.watch()) {
      peers.publishProgress(runId, progress);
      await setTimeout(PUBLISH_INTERVAL_MS);
    }
  }
}

function createTakeoverLimitError(count: number): MetafactorError {
  const message = `The run lost its gateway ${count} times without completing a task.`;
  const remedy =
    "Memory is the usual cause: raise the gateways' memory limit. Finished tasks are kept.";
  return new MetafactorError("unavailable", [{ message, remedy }]);
}
