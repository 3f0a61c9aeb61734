import { execFileSync } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findExecutable } from "@metafactor/stack";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startServers, waitUntil } from "../../../../tools/test/deployment";
import { isProgramMissing } from "../../../../tools/test/programs";
import { getDirectorySize, searchFiles } from "../../../../tools/test/search-files";
import { openPglite, createPgliteStore } from "./pglite";
import { createPostgresStore } from "./postgres";
import { createPredictionRecords, emptyProgress, createStudyRecord } from "./test/records";

const computeHash = (text) => createHash("sha256").update(text).digest("hex");

/**
 * Stores a run whose sample ids begin with `prefix`, in short values and in compressed TOAST values.
 * `patterns` has the prefix, a follow-up time from the table `prediction`, and a part of each new
 * TOAST chunk, since compression splits the ids.
 */
async function storeRun({ store, query }, prefix) {
  const [{ toastTable }] = await query(
    `SELECT reltoastrelid::regclass::text AS "toastTable" FROM pg_class WHERE relname = 'task'`,
  );
  const runId = randomUUID();
  const samples = Array.from({ length: 3000 }, (_, index) => `${prefix}-${index}`);
  const inputJson = JSON.stringify(samples.slice(0, 2));
  const run = { id: runId, name: prefix, workflow: "analysis", inputJson, version: "1" };
  await store.startRun(run, { owner: "test", seconds: 3600 });
  const id = computeHash(prefix);
  await store.claimTasks(runId, [{ id, service: "ingest", kind: "read", version: 1, inputJson }]);
  const rows = samples.map((sample) => [sample, computeHash(sample).slice(0, 8)]);
  const outputJson = JSON.stringify(rows);
  await store.completeTask({ id, attempt: 1, seconds: 1, blobs: [], outputJson });
  expect(
    await query(`SELECT FROM task WHERE id = '${id}' AND pg_column_compression(output_json) > ''`),
  ).toHaveLength(1);
  const chunks = await query(`
    SELECT substr(chunk_data, 200, 100) AS bytes FROM ${toastTable}
    WHERE chunk_id = (SELECT max(chunk_id) FROM ${toastTable}) AND chunk_seq < 3`);
  const years = Number.parseInt(id.slice(0, 12), 16) / 7e13;
  const content = {
    studies: [createStudyRecord(prefix)],
    signatures: [],
    predictions: [
      createPredictionRecords(prefix, { samples: samples.slice(0, 2), years: [1, years] }),
    ],
  };
  await store.finishRun(runId, {
    resultJson: "{}",
    progress: emptyProgress,
    records: { blob: id, content },
  });
  return {
    runId,
    outputJson,
    patterns: [
      prefix,
      Buffer.from(Float64Array.of(years).buffer),
      ...chunks.map(({ bytes }) => Buffer.from(bytes)),
    ],
  };
}

/** Moves the rows so far into the tables' files, the planner statistics and recycled WAL segments. */
async function ageDatabase({ query }) {
  await query("ANALYZE run, task, prediction");
  for (let count = 0; count < 3; count++) {
    await query("SELECT pg_current_xact_id()");
    await query("SELECT pg_switch_wal()::text");
  }
  await query("CHECKPOINT");
}

function expectStored(directory, { patterns }) {
  for (const pattern of patterns) expect(searchFiles(directory, pattern)).not.toEqual([]);
}

function definePurgeTests(database) {
  test("removes a deleted run from every file, and keeps another", async () => {
    const { store, query, directory } = database;
    const keptRun = await storeRun(database, "KEPT-PATIENT");
    const deletedRun = await storeRun(database, "DELETED-PATIENT");
    await ageDatabase(database);
    await store.deleteRun(deletedRun.runId);
    expectStored(directory, deletedRun);

    await store.purgeFiles();
    expect(searchFiles(directory, ...deletedRun.patterns)).toEqual([]);
    expect(await query("SELECT output_json FROM task")).toEqual([
      { output_json: keptRun.outputJson },
    ]);

    await store.deleteRun(keptRun.runId);
    await store.purgeFiles();
    expect(searchFiles(directory, ...keptRun.patterns)).toEqual([]);
  });

  test("removes a table's file that a crash has orphaned", async () => {
    const { store, query, directory } = database;
    const [{ path }] = await query("SELECT pg_relation_filepath('task') AS path");
    writeFileSync(join(directory, path, "..", "999999"), "ORPHANED-PATIENT");
    await store.purgeFiles();
    expect(searchFiles(directory, "ORPHANED-PATIENT")).toEqual([]);
  });
}

describe("the purge of PGlite", () => {
  const root = mkdtempSync(join(tmpdir(), "purge-test-"));
  const database = { directory: join(root, "database") };
  let pglite;
  beforeAll(async () => {
    pglite = await openPglite(database.directory);
    database.store = await createPgliteStore(pglite);
    database.query = async (statement) => (await pglite.query(statement)).rows;
  });
  afterAll(() => pglite.close().then(() => rmSync(root, { recursive: true })));

  definePurgeTests(database);

  test("keeps the size bounded over cycles of run and delete", async () => {
    const sizes = [];
    for (let cycle = 0; cycle < 12; cycle++) {
      await database.store.deleteRun((await storeRun(database, `CYCLE-${cycle}`)).runId);
      await database.store.purgeFiles();
      sizes.push(getDirectorySize(database.directory));
    }
    // Six runs hold over 300 kB, and write as much WAL.
    expect(Math.max(...sizes.slice(6)) - Math.max(...sizes.slice(0, 6))).toBeLessThan(150_000);
  });
});

describe.skipIf(isProgramMissing("postgres", "nats-server"))("the purge of Postgres", () => {
  const database = {};
  let servers;
  beforeAll(async () => {
    servers = await startServers();
    database.directory = join(servers.directory, "postgres", "data");
    database.store = await createPostgresStore(servers.databaseUrl, database.directory);
    database.query = servers.query;
    await database.store.migrate();
  });
  afterAll(() => database.store.close().finally(servers.stop));

  definePurgeTests(database);

  test("waits for a transaction that can still see the deleted rows", async () => {
    const run = await storeRun(database, "VISIBLE-PATIENT");
    const reader = new pg.Client(servers.databaseUrl);
    await reader.connect();
    await reader.query("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM gene");
    await database.store.deleteRun(run.runId);
    const purging = database.store.purgeFiles();
    const polling =
      "SELECT FROM pg_stat_activity WHERE application_name = 'metafactor' AND query ~ 'backend_xmin'";
    await waitUntil(async () => (await servers.query(polling)).length);
    await reader.end();
    await purging;
    expect(searchFiles(database.directory, ...run.patterns)).toEqual([]);
  });

  test("refuses the data directory of another server", async () => {
    writeFileSync(join(servers.directory, "postmaster.pid"), "1\n");
    const store = await createPostgresStore(servers.databaseUrl, servers.directory);
    onTestFinished(store.close);
    await expect(store.purgeFiles()).rejects.toThrow(/METAFACTOR_DATABASE_DIR is not/);
  });

  test("is also done by infra/purge.sql, on a server that has recycled its WAL", async () => {
    await database.store.close();
    await servers.postgres.stop();
    const { port } = new URL(servers.databaseUrl);
    const runPgCtl = (...args) =>
      execFileSync(findExecutable("pg_ctl"), ["-D", database.directory, ...args], {
        ...(process.getuid() === 0 && { uid: 65534, gid: 65534 }),
        cwd: "/",
        env: { LC_ALL: "C" },
        stdio: "ignore",
      });
    runPgCtl("start", "-o", `-h 127.0.0.1 -p ${port} -k ''`);
    onTestFinished(() => void runPgCtl("stop", "-m", "immediate"));

    const store = await createPostgresStore(servers.databaseUrl);
    const run = await storeRun({ store, query: servers.query }, "OPERATOR-PATIENT");
    await ageDatabase(database);
    await store.deleteRun(run.runId);
    await store.close();
    const [{ name }] = await servers.query("SELECT pg_walfile_name(pg_current_wal_lsn()) AS name");
    const segments = searchFiles(join(database.directory, "pg_wal"), "OPERATOR-PATIENT");
    expect(segments.some((segment) => segment > name)).toBe(true);

    const clients = "SELECT FROM pg_stat_activity WHERE application_name = 'metafactor'";
    await waitUntil(async () => (await servers.query(clients)).length === 0);
    const script = join(import.meta.dirname, "../../../../infra/purge.sql");
    execFileSync(findExecutable("psql"), ["-f", script, servers.databaseUrl]);
    expect(searchFiles(database.directory, ...run.patterns)).toEqual([]);
    database.store = await createPostgresStore(servers.databaseUrl);
  });
});
