// Postgres's `initdb` takes seconds in WebAssembly, so the build runs it once, and workspaces copy the result.
import { mkdtemp, readdir, readFile, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { PGlite } from "@electric-sql/pglite";
import { zipSync } from "fflate";
import { applyMigrations, type Migration } from "../../libs/platform/store/src/migrate";

/** Returns a zip archive of the data directory of a migrated, cleanly shut down database. */
export async function packEmptyDatabase(migrations: Migration[]): Promise<Uint8Array> {
  // Optimising code that runs once takes longer than running it.
  setFlagsFromString("--liftoff-only");
  const directory = await mkdtemp(join(tmpdir(), "metafactor-"));
  try {
    const lastSegment = await createDatabase(directory, migrations);
    const entries: Record<string, Uint8Array> = {};
    for (const path of await readdir(directory, { recursive: true })) {
      const file = join(directory, path);
      if ((await stat(file)).isDirectory()) entries[`${path}/`] = new Uint8Array();
      else if (!path.startsWith("pg_wal/") || path.endsWith(lastSegment)) {
        entries[path] = await readFile(file);
      }
    }
    return zipSync(entries);
  } finally {
    await rm(directory, { recursive: true });
  }
}

/** Returns the name of the only write-ahead log segment that is needed: that of the last checkpoint. */
async function createDatabase(directory: string, migrations: Migration[]): Promise<string> {
  const database = await PGlite.create(directory, { initDbStartParams: ["--wal-segsize=1"] });
  await database.transaction((transaction) => applyMigrations(transaction, migrations));
  // Postgres's templates for further databases are two thirds of the files.
  await database.exec("UPDATE pg_database SET datistemplate = false");
  for (const name of ["template0", "template1"]) await database.exec(`DROP DATABASE ${name}`);
  await database.exec("SELECT pg_switch_wal(); CHECKPOINT");
  const { rows } = await database.query<{ name: string }>(
    "SELECT pg_walfile_name(pg_current_wal_lsn()) AS name",
  );
  await database.close();
  return rows[0].name;
}
