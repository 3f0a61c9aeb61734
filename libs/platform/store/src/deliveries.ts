import type { SerializedError } from "@metafactor/api";
import type { TaskCompletion, TaskEnvelope } from "@metafactor/bus";
import type { PrismaClient } from "./prisma";
import { executeStatement, selectRows, sql } from "./sql";
import type { DeliveryRepository, TaskAttempt } from "./store";
import { completeTasks } from "./tasks";

interface TaskRow extends TaskAttempt {
  outputJson?: string;
  failureJson?: string;
  seconds?: number;
  blobs: string[];
}

const buildNeededCondition = (tasks: TaskAttempt[]) => sql`
  (id, attempt) IN (
    SELECT * FROM unnest(${tasks.map(({ id }) => id)}::text[], ${tasks.map(({ attempt }) => attempt)}::int[])
  ) AND state = 'pending' AND EXISTS (
    SELECT FROM run_task JOIN run ON run.id = run_id WHERE task_id = task.id AND run.state = 'running'
  )`;

/** Returns, for each of `tasks`, the row with its id and attempt, or undefined. */
function matchRows<Row extends TaskAttempt>(tasks: TaskAttempt[], rows: Row[]) {
  const getKey = ({ id, attempt }: TaskAttempt) => `${attempt} ${id}`;
  const rowsByKey = new Map(rows.map((row) => [getKey(row), row]));
  return tasks.map((task) => rowsByKey.get(getKey(task)));
}

export function createDeliveryQueries(prisma: PrismaClient): DeliveryRepository {
  return {
    async beginTasks(tasks) {
      // Rows are locked in id order, as in `claimTasks`, to avoid deadlocks.
      const rows = await selectRows<TaskEnvelope & { starts: number }>(
        prisma,
        sql`
        UPDATE task SET starts = starts + 1
        WHERE id IN (SELECT id FROM task WHERE ${buildNeededCondition(tasks)} ORDER BY id FOR NO KEY UPDATE)
        RETURNING id, attempt, service, kind, version, input_json AS "inputJson", starts`,
      );
      return matchRows(tasks, rows);
    },

    async areTasksNeeded(tasks) {
      const rows = await selectRows<TaskAttempt>(
        prisma,
        sql`
        SELECT id, attempt FROM task WHERE ${buildNeededCondition(tasks)}`,
      );
      return matchRows(tasks, rows).map(Boolean);
    },

    completeTasks: (completions) => completeTasks(prisma, completions),

    async requeueTask({ id, attempt }) {
      await executeStatement(
        prisma,
        sql`UPDATE task SET starts = starts - 1 WHERE id = ${id} AND attempt = ${attempt}::int AND starts > 0`,
      );
    },

    async findTasks(ids) {
      const rows = await selectRows<TaskRow>(
        prisma,
        sql`
        SELECT id, task.attempt, output_json AS "outputJson", blobs, seconds,
          CASE WHEN state = 'failed' THEN failure_json END AS "failureJson"
        FROM task LEFT JOIN attempt ON task_id = id AND number = task.attempt
        WHERE id = ANY(${ids}::text[])`,
      );
      return rows.map((row) => ({
        id: row.id,
        attempt: row.attempt,
        completion: toCompletion(row),
      }));
    },
  };
}

function toCompletion({
  outputJson,
  failureJson,
  seconds,
  ...task
}: TaskRow): TaskCompletion | undefined {
  const common = { ...task, seconds: seconds ?? 0 };
  if (outputJson !== undefined) return { ...common, outputJson };
  return failureJson
    ? { ...common, failure: JSON.parse(failureJson) as SerializedError }
    : undefined;
}
