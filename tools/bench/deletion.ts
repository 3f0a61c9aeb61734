// Times the database operations of one `delete`. Usage:
// node --liftoff-only --import tsx tools/bench/deletion.ts pglite|postgres RUNS
import { randomBytes, randomUUID } from "node:crypto";
import { chmod, mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { reserveFreePorts, buildPostgresUrl, startPostgres } from "@metafactor/stack";
import { createPostgresStore, type RunStore } from "@metafactor/store";
import pg from "pg";
import { openPglite, createPgliteStore } from "../../libs/platform/store/src/pglite";
import type { SqlSession } from "../../libs/platform/store/src/purge";
import { loadRuns } from "./query-load";
import { drawRecords } from "./query-records";

const TASKS_PER_RUN = 300;
const [engine, runCount] = [process.argv[2], Number(process.argv[3])];

async function measureDeletions(store: RunStore, session: SqlSession): Promise<void> {
  await session.query(`
    WITH link AS (
      SELECT id AS run_id, encode(sha256((id || '/' || index)::bytea), 'hex') AS task_id
      FROM run, generate_series(1, ${TASKS_PER_RUN}) AS index
    ), inserted AS (
      INSERT INTO task (id, service, kind, version, state, input_json, output_json, blobs)
      SELECT task_id, 'factor', 'fit', 1, 'finished', repeat(task_id, 8), repeat(task_id, 8), ARRAY[task_id]
      FROM link
    )
    INSERT INTO run_task SELECT * FROM link`);
  const { rows } = await session.query(
    "SELECT pg_size_pretty(pg_database_size(current_database())) AS size",
  );
  console.log({ engine, runCount, ...(rows[0] as object) });
  for (const { runId } of await store.listRuns({ limit: 3 })) {
    await measureStep("deleteRun", () => store.deleteRun(runId));
    await measureStep("purgeFiles", () => store.purgeFiles());
  }
}

async function measureStep(name: string, step: () => Promise<unknown>): Promise<void> {
  const [startTime, startUsage] = [performance.now(), process.cpuUsage()];
  await step();
  const { user, system } = process.cpuUsage(startUsage);
  const wallSeconds = ((performance.now() - startTime) / 1000).toFixed(2);
  console.log(
    `${name}: ${wallSeconds} s, with ${((user + system) / 1e6).toFixed(2)} s of CPU here`,
  );
}

await using root = await mkdtempDisposable(join(tmpdir(), "metafactor-deletion-"));
if (engine === "pglite") {
  const database = await openPglite(join(root.path, "database"));
  const store = await createPgliteStore(database);
  for (let index = 1; index <= runCount; index++) {
    const id = randomUUID();
    const run = { id, name: `run_${index}`, workflow: "analysis", inputJson: "{}", version: "1" };
    await store.startRun(run, { owner: "benchmark", seconds: 3600 });
    await store.finishRun(id, {
      resultJson: "{}",
      progress: { stages: [], computed: 0, reused: 0 },
      records: { blob: `records ${index}`, content: drawRecords(index) },
    });
  }
  await measureDeletions(store, database).finally(() => database.close());
} else {
  await chmod(root.path, 0o711);
  const [port] = await reserveFreePorts(1);
  const options = { directory: join(root.path, "postgres"), port, secret: randomBytes(16).toHex() };
  const server = await startPostgres(options);
  try {
    await server.ready;
    const url = buildPostgresUrl(options);
    await loadRuns(url, runCount);
    const store = await createPostgresStore(url, join(options.directory, "data"));
    const pool = new pg.Pool({ connectionString: url });
    await measureDeletions(store, pool).finally(() => Promise.all([store.close(), pool.end()]));
  } finally {
    await server.stop();
  }
}
