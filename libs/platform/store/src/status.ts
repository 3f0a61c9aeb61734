import type { SerializedError, RunProgress, RunStatus } from "@metafactor/api";
import type { Database, PrismaClient } from "./prisma";
import { selectRows, sql } from "./sql";
import type { RunStore } from "./store";

const MAX_LISTED_PROBLEMS = 3;

export function createStatusQueries(prisma: PrismaClient) {
  return {
    listRuns: ({ runId, limit }) =>
      findStatuses(prisma, runId === undefined ? undefined : [runId], limit),

    async countOtherRuns(runId) {
      const { runCount } = await prisma.orm.public.Run.where({ state: "running" })
        .where(({ id }) => id.neq(runId))
        .aggregate((aggregate) => ({ runCount: aggregate.count() }));
      return runCount;
    },

    async countBacklog() {
      const rows = await selectRows<{ service: string; tasks: number }>(
        prisma,
        sql`
        SELECT service, count(DISTINCT task.id)::int AS tasks
        FROM run JOIN run_task ON run_id = run.id JOIN task ON task.id = task_id
        WHERE run.state = 'running' AND task.state = 'pending'
        GROUP BY service ORDER BY service`,
      );
      return Object.fromEntries(rows.map(({ service, tasks }) => [service, tasks]));
    },
  } satisfies Partial<RunStore>;
}

/** Returns the statuses of `runIds`, or of all runs, in descending order of creation time. */
export async function findStatuses(
  prisma: Database,
  runIds: string[] | undefined,
  limit?: number,
): Promise<RunStatus[]> {
  const rows = await prisma.orm.public.Run.with(
    (runs) => runIds && runs.where(({ id }) => id.in(runIds)),
  )
    .select("id", "name", "state", "version", "createdAt", "endedAt", "progressJson", "failureJson")
    .orderBy([({ createdAt }) => createdAt.desc(), ({ id }) => id.desc()])
    .with((runs) => limit !== undefined && runs.limit(limit))
    .all();
  return rows.map(({ id, name, state, version, createdAt, endedAt, ...row }) => {
    const failure = row.failureJson && (JSON.parse(row.failureJson) as SerializedError);
    return {
      runId: id,
      name,
      state,
      version,
      createdAt: createdAt.toISOString(),
      ...(endedAt && { endedAt: endedAt.toISOString() }),
      ...(row.progressJson && { progress: JSON.parse(row.progressJson) as RunProgress }),
      ...(failure && {
        failure: { code: failure.code, problems: failure.problems?.slice(0, MAX_LISTED_PROBLEMS) },
      }),
    };
  });
}
