import type { SerializedError, RunProgress } from "@metafactor/api";
import { findReferencedHashes } from "@metafactor/blobs";
import type { ResultMetadata } from "@metafactor/records";
import type { PrismaClient } from "./prisma";
import { executeStatement, selectRows, sql } from "./sql";
import { writeRecords } from "./records/write-records";
import {
  type AbandonedRun,
  createRunDeletedError,
  createDuplicateRunIdError,
  type RunStore,
  SUSPECT_TAKEOVER_COUNT,
} from "./store";
import { runTransaction } from "./transaction";

type RunRow = Partial<Record<"resultJson" | "failureJson" | "progressJson", string>> & {
  leased: boolean;
};

/** Lease expiry uses the database's clock, which all gateways share. */
export function createRunQueries(prisma: PrismaClient) {
  return {
    startRun: ({ id, name, workflow, inputJson, version, takeovers = 0 }, { owner, seconds }) =>
      prisma.transaction(async (transaction) => {
        const count = await executeStatement(
          transaction,
          sql`
          INSERT INTO run (id, name, workflow, input_json, blobs, version, lease_owner, lease_expires_at)
          SELECT ${id}::uuid, ${name}, ${workflow}, ${inputJson},
            ${findReferencedHashes(inputJson)}::text[], ${version}, ${owner},
            now() + make_interval(secs => ${seconds}::float8)
          WHERE NOT EXISTS (SELECT FROM deleted_run WHERE id = ${id}::uuid)
          ON CONFLICT (id) DO UPDATE
          SET state = 'running', version = excluded.version,
            takeovers = run.takeovers + (run.lease_owner NOT IN ('', excluded.lease_owner))::int,
            lease_owner = excluded.lease_owner, lease_expires_at = excluded.lease_expires_at
          WHERE run.state IN ('running', 'interrupted')
            AND (run.workflow, run.input_json) = (excluded.workflow, excluded.input_json)
            AND (run.lease_owner = excluded.lease_owner OR run.lease_expires_at < now())
            AND run.takeovers <= ${Math.max(takeovers, SUSPECT_TAKEOVER_COUNT - 1)}::int`,
        );
        // A deletion that commits during the INSERT is not in its snapshot. Throwing rolls back the
        // INSERT.
        if (await transaction.orm.public.DeletedRun.first({ id })) throw createRunDeletedError(id);
        if (count > 0) return true;
        const matchingRun = await transaction.orm.public.Run.where({ id, workflow, inputJson })
          .select("id")
          .first();
        if (!matchingRun) throw createDuplicateRunIdError(id);
        return false;
      }),

    async renewLeases(runs, { owner, seconds }) {
      const rows = await selectRows<{ id: string }>(
        prisma,
        sql`
        UPDATE run SET lease_expires_at = now() + make_interval(secs => ${seconds}::float8),
          lease_owner = ${seconds > 0 ? owner : ""}, progress_json = input.progress,
          takeovers = CASE WHEN (input.progress::json ->> 'computed')::int > 0 THEN 0 ELSE takeovers END
        FROM unnest(${runs.map(({ id }) => id)}::uuid[],
          ${runs.map(({ progress }) => JSON.stringify(progress))}::text[]) AS input (id, progress)
        WHERE run.id = input.id AND state = 'running' AND lease_owner = ${owner}
        RETURNING run.id`,
      );
      return rows.map(({ id }) => id);
    },

    findAbandonedRuns: (owner, excludedIds) =>
      selectRows<AbandonedRun>(
        prisma,
        sql`
      SELECT id, name, workflow, input_json AS "inputJson", version, takeovers FROM run
      WHERE state = 'running' AND (lease_owner = ${owner} OR lease_expires_at < now())
        AND id <> ALL(${excludedIds}::uuid[])
      ORDER BY takeovers DESC, created_at`,
      ),

    async interruptRuns() {
      await executeStatement(
        prisma,
        sql`UPDATE run SET state = 'interrupted' WHERE state = 'running'`,
      );
    },

    finishRun: (runId, { resultJson, progress, records }) =>
      runTransaction(prisma, "adds", async (transaction) => {
        const running = await selectRows<unknown>(
          transaction,
          sql`
            SELECT id FROM run WHERE id = ${runId}::uuid AND state = 'running' FOR UPDATE`,
        );
        if (running.length === 0) return;
        if (records) {
          const { definedStudies } = (JSON.parse(resultJson) ?? {}) as ResultMetadata;
          await writeRecords(
            transaction,
            { runId, blob: records.blob, definedStudies },
            records.content,
          );
        }
        await executeStatement(
          transaction,
          sql`
            UPDATE run SET state = 'finished', ended_at = now(), result_json = ${resultJson},
              progress_json = ${JSON.stringify(progress)}, record_set_blob = ${records?.blob ?? null}
            WHERE id = ${runId}::uuid`,
        );
      }),

    async failRun(runId, failure, progress) {
      const state = failure.code === "cancelled" ? "cancelled" : "failed";
      await executeStatement(
        prisma,
        sql`
        UPDATE run SET state = ${state}::run_state, ended_at = now(),
          failure_json = ${JSON.stringify(failure)},
          progress_json = coalesce(${progress ? JSON.stringify(progress) : null}, progress_json)
        WHERE id = ${runId}::uuid AND state IN ('running', 'interrupted')`,
      );
    },

    async findRun(runId) {
      const rows = await selectRows<RunRow>(
        prisma,
        sql`
        SELECT result_json AS "resultJson", failure_json AS "failureJson",
          progress_json AS "progressJson", state = 'running' AND lease_expires_at >= now() AS leased
        FROM run WHERE id = ${runId}::uuid`,
      );
      if (rows.length === 0) return undefined;
      const [{ resultJson, failureJson, progressJson, leased }] = rows;
      return {
        resultJson,
        failure: failureJson ? (JSON.parse(failureJson) as SerializedError) : undefined,
        progress: progressJson ? (JSON.parse(progressJson) as RunProgress) : undefined,
        leased,
      };
    },
  } satisfies Partial<RunStore>;
}
