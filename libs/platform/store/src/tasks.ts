import { TransientError } from "@metafactor/api";
import type { TaskCompletion } from "@metafactor/bus";
import type { PrismaClient } from "./prisma";
import { executeStatement, selectRows, sql } from "./sql";
import type { NewTask, StoredTask, TaskRepository } from "./store";

/** Each method normally executes one statement, since it is on the critical path of every task. */
export function createTaskQueries(prisma: PrismaClient): TaskRepository {
  const repository: TaskRepository = {
    async claimTasks(runId, tasks) {
      const getColumn = <Key extends keyof NewTask>(key: Key) => tasks.map((task) => task[key]);
      // Rows are locked in id order, so that two gateways cannot deadlock.
      const rows = await selectRows<
        Omit<StoredTask, "outputJson"> & { id: string; outputJson?: string }
      >(
        prisma,
        sql`
        SELECT id, attempt, output_json AS "outputJson", blobs FROM opened
        UNION ALL
        SELECT id, attempt, output_json, blobs FROM task
        WHERE id = ANY(${getColumn("id")}::text[]) AND state <> 'failed'
          AND id NOT IN (SELECT id FROM opened) AND EXISTS (SELECT FROM claiming_run)`,
        sql`
        claiming_run AS (
          SELECT id FROM run WHERE id = ${runId}::uuid FOR KEY SHARE
        ), input AS (
          SELECT * FROM unnest(${getColumn("id")}::text[], ${getColumn("service")}::text[],
            ${getColumn("kind")}::text[], ${getColumn("version")}::int[], ${getColumn("inputJson")}::text[])
            AS input (id, service, kind, version, input_json)
          WHERE EXISTS (SELECT FROM claiming_run)
        ), opened AS (
          INSERT INTO task (id, service, kind, version, input_json) SELECT * FROM input ORDER BY id
          ON CONFLICT (id) DO UPDATE SET state = 'pending', attempt = task.attempt + 1, starts = 0
            WHERE task.state = 'failed'
          RETURNING id, attempt, output_json, blobs
        ), used AS (
          INSERT INTO run_task (run_id, task_id)
          SELECT claiming_run.id, input.id FROM claiming_run, input
          ON CONFLICT DO NOTHING
        )`,
      );
      // A gateway executes a run until its next heartbeat, even if another gateway has deleted the
      // run.
      if (
        rows.length === 0 &&
        !(await prisma.orm.public.Run.where({ id: runId }).select("id").first())
      ) {
        throw new TransientError(`The run ${runId} no longer exists.`);
      }
      const stored = new Map(
        rows.map(({ id, outputJson = null, ...task }) => [id, { ...task, outputJson }]),
      );
      // A task that another gateway inserted during the statement is not in its snapshot, so retry.
      if (stored.size < tasks.length) return repository.claimTasks(runId, tasks);
      return tasks.map(({ id }) => stored.get(id)!);
    },

    async reopenTask(id, attempt) {
      await prisma.orm.public.Task.where({ id, attempt, state: "finished" }).updateAndCount({
        state: "pending",
        attempt: attempt + 1,
        starts: 0,
        outputJson: null,
        blobs: [],
      });
    },

    completeTask: (completion) => completeTasks(prisma, [completion]),
  };
  return repository;
}

/**
 * Of several `completions` for one task, the first success applies, or else the latest attempt's
 * failure.
 */
export async function completeTasks(
  prisma: PrismaClient,
  completions: TaskCompletion[],
): Promise<void> {
  const getColumn = <T>(getValue: (completion: TaskCompletion) => T) => completions.map(getValue);
  await executeStatement(
    prisma,
    sql`
    WITH input AS (
      SELECT * FROM unnest(${getColumn(({ id }) => id)}::text[], ${getColumn(({ attempt }) => attempt)}::int[],
        ${getColumn(({ seconds }) => seconds)}::float8[],
        ${getColumn(({ outputJson }) => outputJson ?? "")}::text[],
        ${getColumn(({ failure }) => (failure ? JSON.stringify(failure) : ""))}::text[],
        ${getColumn(({ blobs }) => JSON.stringify(blobs))}::text[])
        WITH ORDINALITY AS input (id, attempt, seconds, output, failure, blobs, ordinal)
    ), reported AS (
      INSERT INTO attempt (task_id, number, seconds, failure_json)
      SELECT id, input.attempt, seconds, nullif(failure, '') FROM input JOIN task USING (id) ORDER BY ordinal
      ON CONFLICT DO NOTHING
    )
    UPDATE task
    SET state = (CASE failure WHEN '' THEN 'finished' ELSE 'failed' END)::task_state,
      output_json = nullif(output, ''), blobs = ARRAY(SELECT json_array_elements_text(best.blobs::json))
    FROM (
      SELECT DISTINCT ON (id) * FROM input
      ORDER BY id, CASE WHEN failure <> '' THEN attempt END DESC NULLS FIRST, ordinal
    ) AS best
    WHERE task.id = best.id AND state <> 'finished' AND (failure = '' OR task.attempt = best.attempt)`,
  );
}
