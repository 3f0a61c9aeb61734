import { randomUUID } from "node:crypto";
import { createPostgresStore } from "@metafactor/store";
import pg from "pg";
import { drawRecords } from "./query-records";

/**
 * Stores `runCount` runs as a gateway does. As in a restore, the constraints and indexes of
 * `loading` are dropped and rebuilt afterwards. Returns the seconds taken to store the last run
 * with them present.
 */
export async function loadRuns(url: string, runCount: number): Promise<number> {
  const [store, client] = [await createPostgresStore(url), new pg.Client(url)];
  await Promise.all([store.migrate(), client.connect()]);
  async function storeRun(run: number) {
    const id = randomUUID();
    const row = { id, name: `run_${run}`, workflow: "analysis", inputJson: "{}", version: "1" };
    const records = { blob: `records ${run}`, content: drawRecords(run) };
    await store.startRun(row, { owner: "benchmark", seconds: 3600 });
    const progress = { stages: [], computed: 0, reused: 0 };
    await store.finishRun(id, { resultJson: "{}", progress, records });
  }
  try {
    const { rows: keys } = await client.query<{ drop: string; add: string }>(`
      SELECT 'ALTER TABLE loading DROP CONSTRAINT ' || conname AS drop,
        format('ALTER TABLE loading ADD CONSTRAINT %s %s', conname, pg_get_constraintdef(oid)) AS add
      FROM pg_constraint WHERE conrelid = 'loading'::regclass AND contype IN ('p', 'f') UNION ALL
      SELECT 'DROP INDEX ' || indexrelid::regclass, pg_get_indexdef(indexrelid)
      FROM pg_index WHERE indrelid = 'loading'::regclass AND NOT indisprimary`);
    for (const { drop } of keys) await client.query(drop);
    let nextRun = 1;
    async function storeRemainingRuns() {
      while (nextRun < runCount) await storeRun(nextRun++);
    }
    await Promise.all([storeRemainingRuns(), storeRemainingRuns()]);
    await client.query("SET maintenance_work_mem = '512MB'");
    for (const { add } of keys) await client.query(add);
    // Stands in for autovacuum, which would have run in a real deployment.
    await client.query("VACUUM ANALYZE");
    const start = performance.now();
    await storeRun(runCount);
    return (performance.now() - start) / 1000;
  } finally {
    await Promise.all([store.close(), client.end()]);
  }
}
