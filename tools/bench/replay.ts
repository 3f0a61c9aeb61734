import { setImmediate } from "node:timers/promises";
import type { BlobStore } from "@metafactor/blobs";
import type { TaskBus, TaskEnvelope } from "@metafactor/bus";
import { TaskEngine, ProgressTracker } from "@metafactor/engine";
import type { TaskRunner } from "@metafactor/task";

export type TaskRecording = Map<string, { outputJson: string; seconds: number }>;

export interface SimulatedCluster {
  /** Maps a service to its thread pool. Services with the same pool name share threads. */
  getPool: (service: string) => { name: string; threads: number };
  /** Seconds added to each task's recorded duration. */
  overheadSeconds: number;
  /** The number of concurrent copies of the run, which share no tasks. */
  runs?: number;
  /** Replaces a task with parallel subtasks, whose durations are these multiples of the task's. */
  getSubtaskScales?: (kind: string) => number[];
}

export interface ReplayResult {
  seconds: number;
  /** For each pool, the peak number of busy threads and their total busy time. */
  pools: Map<string, { peak: number; seconds: number }>;
  /** Seconds on the critical path, by task kind. */
  criticalPath: Map<string, number>;
}

interface Subtask {
  envelope: TaskEnvelope;
  seconds: number;
  /** The subtask whose completion allowed this one to start. */
  predecessor?: Subtask;
  end: () => void;
}

/**
 * Replays `workflow` on a simulated clock, with each task's recorded output and duration. The
 * workflow code itself determines the dependency graph. Pools are FIFO.
 */
export async function replayWorkflow(
  workflow: (run: TaskRunner) => Promise<unknown>,
  recording: TaskRecording,
  { getPool, overheadSeconds, runs = 1, getSubtaskScales = () => [1] }: SimulatedCluster,
): Promise<ReplayResult> {
  let [now, latest] = [0, undefined as Subtask | undefined];
  let waiting: Subtask[] = [];
  const running: (Subtask & { endTime: number })[] = [];
  const pools: ReplayResult["pools"] = new Map();

  const bus: TaskBus = {
    async dispatch(envelope) {
      const recorded = recording.get(envelope.id);
      if (!recorded) throw new Error(`The task ${envelope.kind} is not in the recording.`);
      const enqueueSubtask = (scale: number) =>
        new Promise<void>((end) => {
          waiting.push({ envelope, seconds: scale * recorded.seconds + overheadSeconds, end });
        });
      await Promise.all(getSubtaskScales(envelope.kind).map(enqueueSubtask));
      return { ...envelope, ...recorded, blobs: [] };
    },
    close: () => Promise.resolve(),
  };
  const { signal } = new AbortController();
  const results = Promise.allSettled(
    Array.from({ length: runs }, () => {
      const engine = new TaskEngine({ bus, blobs: {} as BlobStore });
      return workflow(engine.createRun("", new ProgressTracker(() => {}), signal));
    }),
  );

  function tryStart(subtask: Subtask): boolean {
    const { name, threads } = getPool(subtask.envelope.service);
    const busyCount = running.filter(
      ({ envelope }) => getPool(envelope.service).name === name,
    ).length;
    if (busyCount === threads) return false;
    running.push({ ...subtask, predecessor: latest, endTime: now + subtask.seconds });
    const { peak = 0, seconds = 0 } = pools.get(name) ?? {};
    pools.set(name, { peak: Math.max(peak, busyCount + 1), seconds: seconds + subtask.seconds });
    return true;
  }

  for (;;) {
    await setImmediate();
    waiting = waiting.filter((subtask) => !tryStart(subtask));
    const next = running.sort((a, b) => b.endTime - a.endTime).pop();
    if (!next) break;
    [now, latest] = [next.endTime, next];
    next.end();
  }
  for (const result of await results) if (result.status === "rejected") throw result.reason;

  const criticalPath = new Map<string, number>();
  for (let subtask = latest; subtask; subtask = subtask.predecessor) {
    criticalPath.set(
      subtask.envelope.kind,
      (criticalPath.get(subtask.envelope.kind) ?? 0) + subtask.seconds,
    );
  }
  return { seconds: now, pools, criticalPath };
}
