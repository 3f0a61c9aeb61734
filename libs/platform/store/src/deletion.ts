import type { Database, PrismaClient } from "./prisma";
import { executeStatement, selectRows, sql } from "./sql";
import { deleteUnusedRecords } from "./records/delete-records";
import type { RunStore } from "./store";
import { runTransaction } from "./transaction";

export function createDeletionQueries(prisma: PrismaClient) {
  return {
    deleteRun: (runId) =>
      runTransaction(prisma, "removes", async (transaction) => {
        // The row lock waits for `claimTasks` calls in progress, so `runTasks` has every task of
        // the run.
        const [run] = await selectRows<{ blobs: string[] }>(
          transaction,
          sql`
          SELECT blobs FROM run WHERE id = ${runId}::uuid FOR UPDATE`,
        );
        if (!run) return 0;
        const runTasks = await transaction.orm.public.RunTask.where({ runId }).all();
        const { state, createdAt } = (await transaction.orm.public.Run.where({ id: runId })
          .select("state", "createdAt")
          .deleteFirst())!;
        await transaction.orm.public.DeletedRun.create({ id: runId });
        await deleteUnusedRecords(transaction);
        const ids = runTasks.map(({ taskId }) => taskId);
        const { tasks, blobs } = await deleteIfUnused(transaction, ids);
        const unfinishedSince = state === "finished" ? null : createdAt;
        await transaction.orm.public.PendingDeletion.create({
          blobs: [...blobs, ...run.blobs],
          unfinishedSince,
        });
        return tasks;
      }),

    deleteUnusedTasks: () =>
      runTransaction(prisma, "removes", async (transaction) => {
        const unused = await transaction.orm.public.Task.where((task) => task.runs.none())
          .select("id")
          .all();
        const ids = unused.map(({ id }) => id);
        const { tasks, blobs } = await deleteIfUnused(transaction, ids);
        if (tasks > 0) await transaction.orm.public.PendingDeletion.create({ blobs });
        return tasks;
      }),

    isRunDeleted: async (id) => (await prisma.orm.public.DeletedRun.first({ id })) !== null,

    findPendingDeletions: async () =>
      (await prisma.orm.public.PendingDeletion.all()).map((row) => ({
        ...row,
        blobs: (row.blobs ?? []).filter((hash) => hash !== null),
      })),

    async removePendingDeletions(ids) {
      await prisma.orm.public.PendingDeletion.where(({ id }) => id.in(ids)).deleteAndCount();
    },

    async recordTaskBlob(taskId, hash) {
      const rows = await selectRows<unknown>(
        prisma,
        sql`SELECT id FROM task WHERE id = ${taskId}`,
        sql`
        recorded AS (
          UPDATE task SET blobs = array_append(blobs, ${hash}::text)
          WHERE id = ${taskId} AND ${hash}::text <> ALL(blobs)
        )`,
      );
      return rows.length > 0;
    },

    async isBlobReferenced(hash) {
      const [{ referenced }] = await selectRows<{ referenced: boolean }>(
        prisma,
        sql`
        SELECT EXISTS (SELECT FROM run WHERE blobs && ${[hash]}::text[])
          OR EXISTS (SELECT FROM task WHERE blobs && ${[hash]}::text[])
          OR EXISTS (SELECT FROM task WHERE state = 'pending' AND strpos(input_json, ${hash}) > 0)
          AS referenced`,
      );
      return referenced;
    },

    findUnusedBlobs: (hashes, remove) =>
      runTransaction(prisma, "removes", async (transaction) => {
        const rows = await selectRows<{ hash: string }>(
          transaction,
          sql`
          SELECT unnest(${hashes}::text[]) AS hash
          EXCEPT SELECT unnest(blobs) FROM task WHERE blobs && ${hashes}::text[]
          EXCEPT SELECT unnest(blobs) FROM run WHERE blobs && ${hashes}::text[]`,
        );
        const unused = rows.map(({ hash }) => hash);
        await remove?.(unused);
        return unused;
      }),

    awaitRemovals: () => runTransaction(prisma, "adds", () => Promise.resolve()),
  } satisfies Partial<RunStore>;
}

async function deleteIfUnused(
  transaction: Database,
  ids: string[],
): Promise<{ tasks: number; blobs: string[] }> {
  // A `claimTasks` call in progress locks its task rows. After waiting for those locks, the DELETE
  // sees its `run_task` rows.
  await executeStatement(
    transaction,
    sql`
    SELECT FROM task WHERE id = ANY(${ids}::text[]) ORDER BY id FOR UPDATE`,
  );
  const rows = await selectRows<{ blobs: string[] }>(
    transaction,
    sql`
    DELETE FROM task
    WHERE id = ANY(${ids}::text[]) AND NOT EXISTS (SELECT FROM run_task WHERE task_id = task.id)
    RETURNING blobs`,
  );
  return { tasks: rows.length, blobs: [...new Set(rows.flatMap(({ blobs }) => blobs))] };
}
