import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { syncPath } from "@metafactor/blobs";
import { MetafactorError } from "@metafactor/errors";

/** A superuser's connection, outside any transaction. */
export interface SqlSession {
  query(statement: string): Promise<{ rows: unknown[] }>;
}

/** The largest tables. They contain gene names and weights, and no sample data. */
const GENE_TABLES = ["loading", "signature_vector", "gene"];
const TIMEOUT_SECONDS = 60;
/** The filenodes of Postgres's initial catalog are below this value. */
const FIRST_USER_FILENODE = 16_384;

/**
 * Removes the bytes of deleted rows from the files in `dataDirectory`, and makes their space reusable.
 * It is safe to interrupt and to repeat. The server must run with `wal_recycle=off`, since a recycled
 * WAL segment keeps its content. infra/purge.sql does the same for an operator.
 */
export async function purgeDatabase(session: SqlSession, dataDirectory: string): Promise<void> {
  const [databaseOid] = await selectColumn(
    session,
    "SELECT oid FROM pg_database WHERE datname = current_database()",
  );
  const directory = join(dataDirectory, "base", databaseOid);
  // Listed before the wait, so that no file belongs to a transaction that is still open after it.
  const fileNames = await readdir(directory);
  await waitForOlderTransactions(session);
  await rewriteTables(session);
  await removeWalSegments(session);
  await removeOrphanedFiles(session, directory, fileNames);
}

/** `VACUUM FULL` copies the live rows to new heap, TOAST and index files. */
async function rewriteTables(session: SqlSession): Promise<void> {
  const tables = await selectColumn(
    session,
    `SELECT oid::regclass FROM pg_class
    WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace
      AND relname <> ALL('{${GENE_TABLES.join()}}')`,
  );
  // Planner statistics hold sampled values, and ANALYZE keeps those of a table that is now empty.
  const { rows: statistics } = await session.query(
    `DELETE FROM pg_statistic WHERE starelid = ANY('{${tables.join()}}'::regclass[]) RETURNING 1`,
  );
  await waitForOlderTransactions(session);
  await session.query(`SET lock_timeout = '${TIMEOUT_SECONDS}s'`);
  await session.query(`VACUUM FULL ${tables.join()}, pg_statistic`);
  if (statistics.length > 0) await session.query(`ANALYZE ${tables.join()}`);
}

/** A checkpoint removes the segments before the current one, so this moves past all that exist. */
async function removeWalSegments(session: SqlSession): Promise<void> {
  const [lastSegment] = await selectColumn(
    session,
    "SELECT max(name) FROM pg_ls_waldir() WHERE name ~ '^[0-9A-F]{24}$'",
  );
  for (let closedSegment = ""; closedSegment < lastSegment;) {
    // Writes a commit record, because `pg_switch_wal` does not close an empty segment.
    await session.query("SELECT pg_current_xact_id()");
    [closedSegment] = await selectColumn(session, "SELECT pg_walfile_name(pg_switch_wal())");
  }
  await session.query("CHECKPOINT");
}

/** Postgres never removes the copy that a crash during `VACUUM FULL` leaves. */
async function removeOrphanedFiles(session: SqlSession, directory: string, fileNames: string[]) {
  const filenodes = new Set(
    await selectColumn(session, "SELECT pg_relation_filenode(oid) FROM pg_class"),
  );
  for (const fileName of fileNames) {
    const filenode = /^\d+/.exec(fileName)?.[0];
    if (filenode && Number(filenode) >= FIRST_USER_FILENODE && !filenodes.has(filenode)) {
      await rm(join(directory, fileName), { force: true });
    }
  }
  await syncPath(directory);
}

/** `VACUUM FULL` also copies the deleted rows that an open transaction can still see. */
async function waitForOlderTransactions(session: SqlSession): Promise<void> {
  const [xid] = await selectColumn(session, "SELECT pg_current_xact_id()::xid");
  const deadline = performance.now() + TIMEOUT_SECONDS * 1000;
  for (;;) {
    const pids = await selectColumn(
      session,
      `SELECT pid FROM pg_stat_activity
      WHERE greatest(age(backend_xid), age(backend_xmin)) >= age('${xid}'::xid)
        AND pid <> pg_backend_pid() AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)`,
    );
    if (pids.length === 0) return;
    if (performance.now() > deadline) {
      const message = `Postgres process ${pids[0]} has had a transaction open for over ${TIMEOUT_SECONDS} s.`;
      throw new MetafactorError("unavailable", [{ message, remedy: "End that transaction." }]);
    }
    await setTimeout(50);
  }
}

/** Returns the values of a query's only column, as text. */
async function selectColumn(session: SqlSession, query: string): Promise<string[]> {
  const { rows } = await session.query(`SELECT value::text FROM (${query}) AS result (value)`);
  return (rows as { value: string }[]).map(({ value }) => value);
}
