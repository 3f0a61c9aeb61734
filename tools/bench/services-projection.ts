import { join, resolve } from "node:path";
import { createAnalysisWorkflow } from "@metafactor/pipeline";
import type { TaskRunner } from "@metafactor/task";
import { openPglite } from "../../libs/platform/store/src/pglite";
import { withTemporaryDirectory } from "./program";
import { type SimulatedCluster, type TaskRecording, replayWorkflow } from "./replay";
import type { ResultTable } from "./benchmark";
import { runCli } from "./services-stack";

export interface ProjectionOptions {
  analysis?: string;
  /** A workspace whose latest finished run is replayed, instead of recording a new run. */
  workspace?: string;
  threads: number;
}

/** The per-task round-trip time, as measured by the `measureOverhead` benchmark. */
const overheadSeconds = 0.011;
/** The Helm chart's default worker count for the other services. */
const otherWorkers = 8;
const workerCounts = [1, 2, 4, 8, 16, 32, 64, 100];
const restartMultiplier = 12;

const scenarios: Record<string, Partial<SimulatedCluster>> = {
  "as recorded": {},
  [`${restartMultiplier} times the restarts`]: {
    // The consensus task reads every restart, so its duration is assumed proportional to their
    // count.
    getSubtaskScales: (kind) =>
      kind === "factor.restart"
        ? Array<number>(restartMultiplier).fill(1)
        : [kind === "factor.consensus" ? restartMultiplier : 1],
  },
  "10 such runs at once": { runs: 10 },
};

/**
 * Records a run, and replays its task graph with more factor workers than this machine has cores.
 */
export async function simulateScaling({
  analysis,
  workspace,
  threads,
}: ProjectionOptions): Promise<ResultTable[]> {
  const { workflow, recording, wall } = workspace
    ? await readLatestRun(workspace)
    : await withTemporaryDirectory({}, async (directory) => {
        if (!analysis) await runCli(directory, ["simulate", "--size", "paper", "--out", "data"]);
        const file = analysis ? resolve(analysis) : "data/analysis.yaml";
        await runCli(directory, ["run", file, "--threads", `${threads}`]);
        return readLatestRun(join(directory, ".metafactor"));
      });
  const replayWithWorkers = (workers: number, scenario = {}) =>
    replayWorkflow(workflow, recording, {
      getPool: (name) => ({ name, threads: name === "factor" ? workers : otherWorkers }),
      overheadSeconds,
      ...scenario,
    });

  const rows = [];
  for (const [label, scenario] of Object.entries(scenarios)) {
    const results = await Promise.all(
      workerCounts.map((workers) => replayWithWorkers(workers, scenario)),
    );
    const { peak } = results[workerCounts.length - 1].pools.get("factor")!;
    rows.push([label, ...results.map(({ seconds }) => seconds.toFixed(0)), `${peak}`]);
  }
  const criticalPath = [...(await replayWithWorkers(Math.max(...workerCounts))).criticalPath].sort(
    ([, a], [, b]) => b - a,
  );
  const rest = criticalPath.splice(6).reduce((sum, [, seconds]) => sum + seconds, 0);
  const getPool = () => ({ name: "", threads });
  const control = await replayWorkflow(workflow, recording, { getPool, overheadSeconds: 0 });
  return [
    { header: ["seconds, by factor workers", ...workerCounts.map(String), "most in use"], rows },
    {
      header: ["the longest chain, on 100", "seconds"],
      rows: [...criticalPath, ["the rest", rest] as const].map(([kind, seconds]) => [
        kind,
        seconds.toFixed(1),
      ]),
    },
    {
      header: [`${recording.size} tasks on ${threads} threads`, "seconds"],
      rows: [
        ["the recorded run", wall.toFixed(1)],
        ["its simulation", control.seconds.toFixed(1)],
      ],
    },
  ];
}

async function readLatestRun(workspace: string) {
  const database = await openPglite(join(workspace, "database"));
  try {
    const runs = await database.query<{ id: string; input: string; version: string; wall: number }>(
      `SELECT id, input_json AS input, version, extract(epoch FROM ended_at - created_at)::float8 AS wall
       FROM run WHERE state = 'finished' ORDER BY created_at DESC LIMIT 1`,
    );
    if (runs.rows.length === 0) throw new Error("The workspace has no finished run.");
    const [{ id, input, version, wall }] = runs.rows;
    const tasks = await database.query<{ id: string; outputJson: string; seconds: number }>(
      `SELECT id, output_json AS "outputJson", seconds FROM task
       JOIN run_task ON run_task.task_id = id JOIN attempt ON attempt.task_id = id AND number = task.attempt
       WHERE run_id = $1`,
      [id],
    );
    const recording: TaskRecording = new Map(tasks.rows.map(({ id, ...task }) => [id, task]));
    const workflow = (run: TaskRunner) => createAnalysisWorkflow(version)(run, JSON.parse(input));
    return { workflow, recording, wall };
  } finally {
    await database.close();
  }
}
