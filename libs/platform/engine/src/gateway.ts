import { setTimeout } from "node:timers/promises";
import {
  type Api,
  deserializeError,
  TransientError,
  type RunProgress,
  createQueryClient,
  type RunStatus,
  serializeError,
} from "@metafactor/api";
import type { ManagedBlobStore } from "@metafactor/blobs";
import type { TaskBus } from "@metafactor/bus";
import { createInputError, MetafactorError } from "@metafactor/errors";
import { createRunDeletedError, isRunId, type StoredRun } from "@metafactor/store";
import { toCanonicalJson, isPlainObject } from "@metafactor/task";
import pLimit from "p-limit";
import { DeletionManager } from "./deletion-manager";
import { RunScheduler, type RunSchedulerOptions } from "./run-scheduler";
import { TaskEngine } from "./engine";
import { createGatewayBlobStore } from "./gateway-blobs";

/** `lease.owner` must be unique among concurrent gateways. */
export interface GatewayOptions extends Omit<RunSchedulerOptions, "engine"> {
  bus: TaskBus;
  blobs: ManagedBlobStore;
  limits?: { uploadBytes: number; runs: number };
  /**
   * Called if a deletion that a crash interrupted cannot be completed. The next deletion retries
   * it.
   */
  onDeletionError?: (error: unknown) => void;
}

export interface Gateway extends Api {
  /** Interrupts the active runs, which a peer or the next `submit` resumes. */
  close(): Promise<void>;
}

const POLL_INTERVAL_MS = 200;

/** Creates the implementation of `Api` that embedded and distributed deployments share. */
export function createGateway(options: GatewayOptions): Gateway {
  const { version, workflows, store, bus, blobs, peers, limits } = options;
  const driver = new RunScheduler({
    ...options,
    engine: new TaskEngine({ bus, blobs, ledger: store }),
  });
  const { active } = driver;
  const serialize = pLimit(1);
  // A gateway without peers is embedded, and its threads write blobs directly.
  const uploadedHashes = peers ? undefined : new Set<string>();
  const deleter = new DeletionManager({ store, blobs, uploadedHashes });
  deleter.completeDeletions().catch((error) => options.onDeletionError?.(error));

  const isDeleted = async (runId: string) => isRunId(runId) && store.isRunDeleted(runId);

  async function findRun(runId: string): Promise<StoredRun> {
    if (driver.closed) throw new TransientError();
    const run = isRunId(runId) ? await store.findRun(runId) : undefined;
    if (run) return run;
    throw (await isDeleted(runId)) ? createRunDeletedError(runId) : createRunNotFoundError(runId);
  }

  /** Yields the progress of a run on any gateway, and returns its row once it has ended. */
  async function* watchRun(
    runId: string,
    signal?: AbortSignal,
  ): AsyncGenerator<RunProgress, StoredRun> {
    const peerProgress: RunProgress[] = [];
    const unsubscribe =
      isRunId(runId) && peers?.onProgress(runId, (progress) => (peerProgress[0] = progress));
    try {
      for (let isFirstPoll = true; ; isFirstPoll = false) {
        yield* active.get(runId)?.watch(signal) ?? [];
        const run = await findRun(runId);
        if (run.failure || run.resultJson) return run;
        if (!run.leased && !peers) throw new TransientError();
        const progress = peerProgress.pop() ?? (isFirstPoll && run.progress);
        if (progress) yield progress;
        await setTimeout(POLL_INTERVAL_MS, undefined, { signal });
      }
    } finally {
      if (unsubscribe) unsubscribe();
    }
  }

  /** Admission is serialized, so that concurrent submissions cannot exceed `limits.runs`. */
  function admitRun(runId: string, start: () => Promise<unknown>): Promise<unknown> {
    if (!limits || active.has(runId)) return start();
    return serialize(async () => {
      if ((await store.countOtherRuns(runId)) >= limits.runs && !(await store.findRun(runId))) {
        const message = `The server has reached its limit of ${limits.runs} runs at once.`;
        const remedy = "Submit this one again when another has ended.";
        throw new MetafactorError("unavailable", [{ message, remedy }]);
      }
      return start();
    });
  }

  async function cancel(runId: string): Promise<void> {
    const reason = new MetafactorError("cancelled", [{ message: "The run was cancelled." }]);
    const run = active.get(runId);
    run?.stop(reason);
    await run?.ended;
    if (!(await findRun(runId)).resultJson) await store.failRun(runId, serializeError(reason));
  }

  function addLiveProgress(run: RunStatus): void {
    const progress = run.state === "running" && active.get(run.runId)?.progress;
    if (progress) run.progress = progress;
  }

  const queries = createQueryClient(async (name, request) => {
    if (driver.closed) throw new TransientError();
    return store.query(name, request);
  });

  return {
    blobs: createGatewayBlobStore({
      store,
      blobs,
      uploadedHashes,
      maxUploadBytes: limits?.uploadBytes,
    }),
    queries: {
      ...queries,
      async findRuns(request) {
        const response = await queries.findRuns(request);
        for (const { status } of response.runs) addLiveProgress(status);
        return response;
      },
      async getRun(request) {
        const response = await queries.getRun(request);
        addLiveProgress(response.status);
        return response;
      },
    },
    version: () => Promise.resolve(version),

    async submit({ runId, workflow, input }) {
      if (!isRunId(runId))
        throw createInputError({ message: "A run's id must be a lower-case UUID." });
      if (!Object.hasOwn(workflows, workflow)) {
        const remedy = `Choose from: ${Object.keys(workflows).join(", ")}.`;
        throw createInputError({ message: `There is no workflow ${workflow}.`, remedy });
      }
      const name = isPlainObject(input) && typeof input.name === "string" ? input.name : workflow;
      const inputJson = toCanonicalJson(input, "input");
      const row = { id: runId, name: name.slice(0, 200), workflow, inputJson };
      await admitRun(runId, () => driver.startRun(row).started);
    },

    async *watch(runId, signal) {
      const { progress } = yield* watchRun(runId, signal);
      if (progress) yield progress;
    },

    async result(runId, signal) {
      const iterator = watchRun(runId, signal);
      let step;
      while (!(step = await iterator.next()).done);
      const { failure, resultJson } = step.value;
      if (failure) throw deserializeError(failure);
      return JSON.parse(resultJson!) as unknown;
    },

    async listRuns({ runId, limit = 20 } = {}) {
      if (runId !== undefined) await findRun(runId);
      const runs = await store.listRuns({ runId, limit: Math.min(limit, 1000) });
      runs.forEach(addLiveProgress);
      return runs;
    },

    async deleteRun(runId) {
      // A repeated call completes an interrupted deletion.
      if (!(await isDeleted(runId))) await cancel(runId);
      return deleter.deleteRun(runId);
    },

    cancel,
    backlog: () => store.countBacklog(),
    deleteUnused: () => deleter.deleteUnused(),
    async close() {
      await driver.close();
      await deleter.waitUntilIdle();
    },
  };
}

function createRunNotFoundError(runId: string): MetafactorError {
  const message = `There is no run ${runId.slice(0, 80)}.`;
  const remedy = "It may have been deleted: `metafactor status` lists the runs.";
  return new MetafactorError("not-found", [{ message, remedy }]);
}
