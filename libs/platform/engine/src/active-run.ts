import { EventEmitter, once } from "node:events";
import { TransientError, type RunProgress, serializeError } from "@metafactor/api";
import {
  findReferencedHashes,
  type BlobStore,
  isMissingBlobError,
  loadValue,
  createMissingBlobError,
} from "@metafactor/blobs";
import type { Workflow } from "@metafactor/records";
import type { Lease, NewRun, RunSuccess, RunStore } from "@metafactor/store";
import { toCanonicalJson } from "@metafactor/task";
import type { TaskEngine } from "./engine";
import { ProgressTracker } from "./progress";

export type RunEvent = "started" | "replayed" | "finished" | "failed" | "interrupted";

export interface RunServices {
  engine: TaskEngine;
  store: RunStore;
  blobs: BlobStore;
  lease: Lease;
  onRun?: (runId: string, event: RunEvent, error?: unknown) => void;
}

const MAX_REPLAYS = 5;

/** A run that this gateway drives, from acquiring its lease to recording its outcome. */
export class ActiveRun {
  /** Resolves to true if this gateway acquired the lease. */
  readonly started: Promise<boolean>;
  /** Rejects only if the store could not be written. */
  readonly ended: Promise<void>;

  private readonly stopController = new AbortController();
  private readonly stopped = new Promise<never>((_, reject) => {
    const { signal } = this.stopController;
    signal.addEventListener("abort", () => reject(signal.reason as Error));
  });
  private readonly events = new EventEmitter().setMaxListeners(0);
  private tracker = new ProgressTracker(() => {});
  private revision = 0;
  private hasEnded = false;

  constructor(
    readonly row: NewRun,
    private readonly workflow: Workflow,
    private readonly services: RunServices,
  ) {
    this.stopped.catch(() => {});
    this.started = services.store.startRun(row, services.lease);
    this.ended = this.started
      .then((leased) => (leased ? this.drive() : undefined))
      .finally(() => {
        this.hasEnded = true;
        this.notifyWatchers();
      });
  }

  get progress(): RunProgress {
    return this.tracker.getSnapshot();
  }

  /** `reason` is recorded as the run's failure, unless it is an `TransientError` error. */
  stop(reason: Error): void {
    this.stopController.abort(reason);
  }

  /** Yields the latest progress. Updates are skipped, not buffered, for a slow consumer. */
  async *watch(signal?: AbortSignal): AsyncGenerator<RunProgress> {
    for (let lastRevision = 0; !this.hasEnded;) {
      if (lastRevision === this.revision) await once(this.events, "change", { signal });
      lastRevision = this.revision;
      if (!this.hasEnded) yield this.progress;
    }
    await this.ended;
  }

  private notifyWatchers(): void {
    this.revision++;
    this.events.emit("change");
  }

  private async drive(): Promise<void> {
    const { store, onRun } = this.services;
    const { id } = this.row;
    try {
      onRun?.(id, "started");
      await store.finishRun(id, await this.replayUntilBlobsExist());
      onRun?.(id, "finished");
    } catch (error) {
      if (error instanceof TransientError) return onRun?.(id, "interrupted", error);
      onRun?.(id, "failed", error);
      await store.failRun(id, serializeError(error), this.progress);
    }
  }

  /**
   * Replays the workflow after a missing blob error, which recomputes the task that saved the blob.
   */
  private async replayUntilBlobsExist(): Promise<RunSuccess> {
    for (const missingBlobMessages = new Set<string>(); ;) {
      try {
        return await this.executeWorkflow();
      } catch (error) {
        // No task recreates an upload, so the same error twice means that a replay cannot help.
        const isUnrecoverable =
          !isMissingBlobError(error) || missingBlobMessages.has(error.message);
        if (isUnrecoverable || missingBlobMessages.size === MAX_REPLAYS) throw error;
        missingBlobMessages.add(error.message);
        this.services.onRun?.(this.row.id, "replayed", error);
      }
    }
  }

  private async executeWorkflow(): Promise<RunSuccess> {
    const { engine, blobs } = this.services;
    this.stopController.signal.throwIfAborted();
    this.tracker = new ProgressTracker(() => this.notifyWatchers());
    const executionController = new AbortController();
    const usedHashes = new Set(findReferencedHashes(this.row.inputJson));
    const run = engine.createRun(this.row.id, this.tracker, executionController.signal, usedHashes);
    const { result, records } = await Promise.race([
      this.stopped,
      this.workflow(run, JSON.parse(this.row.inputJson)),
    ]).finally(() => executionController.abort());
    await this.requireBlobsExist([...usedHashes]);
    return {
      resultJson: toCanonicalJson(result, "the workflow's result"),
      progress: this.progress,
      records: records && { blob: records.blob, content: await loadValue(blobs, records) },
    };
  }

  /**
   * Throws if a blob is missing. Deleting another run may remove one after it is saved but before
   * it is recorded.
   */
  private async requireBlobsExist(hashes: string[]): Promise<void> {
    const { store, blobs } = this.services;
    await store.awaitRemovals();
    const present = await Promise.all(hashes.map((hash) => blobs.has(hash)));
    if (present.includes(false)) throw createMissingBlobError(hashes[present.indexOf(false)]);
  }
}
