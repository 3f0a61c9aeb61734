import { existsSync, fsyncSync } from "node:fs";
import type { Extension, PGlite } from "@electric-sql/pglite";
import { migrations } from "./generated/migrations";
import { applyMigrations } from "./migrate";
import { PgliteSocket } from "./pglite-socket";
import { createPrisma, type PrismaClient } from "./prisma";
import { purgeDatabase } from "./purge";
import { createStore } from "./queries";
import { refreshStaleEvidence } from "./records/stale-evidence";
import type { RunStore } from "./store";

/** The part of Emscripten's module that delegates file operations to Node. */
interface WithNodeFiles {
  NODEFS: {
    stream_ops: { fsync?: (stream: { nfd: number }) => number };
    /** Converts a Node error to the `errno` that C expects. */
    tryFSOperation: (operation: () => void) => void;
  };
}

/** Emscripten's `fsync` is a no-op unless the file system implements it, and `fdatasync` always is. */
const fsyncExtension: Extension = {
  name: "fsync",
  setup(_, { preRun, ...rest }: { preRun: unknown[] }) {
    const addFsync = ({ NODEFS }: WithNodeFiles) => {
      NODEFS.stream_ops.fsync = ({ nfd }) => (NODEFS.tryFSOperation(() => fsyncSync(nfd)), 0);
    };
    return Promise.resolve({ emscriptenOpts: { ...rest, preRun: [...preRun, addFsync] } });
  },
};

const settings = ["fsync=on", "wal_sync_method=fsync", "shared_buffers=16MB", "wal_recycle=off"];

/**
 * Opens or creates a database, and migrates it. Without `directory` it is in memory. `onPanic` must
 * exit the process, since PGlite would keep running after a fatal Postgres error.
 */
export async function openPglite(
  directory?: string,
  onPanic?: (reason: string) => never,
): Promise<PGlite> {
  if (directory && !existsSync(directory)) {
    const { createDatabase } = await import("./create-database");
    await createDatabase(directory);
  }
  const { PGlite } = await import("@electric-sql/pglite");
  const database = await PGlite.create(directory, {
    // The last value of a setting takes precedence. PGlite's defaults disable `fsync`.
    startParams: [...PGlite.defaultStartParams, ...settings.flatMap((setting) => ["-c", setting])],
    extensions: { fsyncExtension },
    onStderr(line) {
      const reason = /^[^"]*?\] (?:PANIC|FATAL): +(.*)/.exec(line)?.[1];
      return reason !== undefined && (onPanic?.(reason) ?? false);
    },
  });
  try {
    await database.transaction((transaction) => applyMigrations(transaction, migrations));
  } catch (error) {
    await database.close();
    throw error;
  }
  return database;
}

/** Prisma is loaded while the database opens. */
export async function createPgliteStore(opening: PGlite | Promise<PGlite>): Promise<RunStore> {
  const [database, prisma] = await Promise.all([opening, connectPrisma(Promise.resolve(opening))]);
  await refreshStaleEvidence(prisma);
  return createStore(prisma, async () => {
    // PGlite has no autovacuum. This covers the gene tables and the catalog, which are not rewritten.
    await database.exec("VACUUM");
    if (database.dataDir) await purgeDatabase(database, database.dataDir);
  });
}

export async function connectPrisma(opening: Promise<PGlite>): Promise<PrismaClient> {
  const { Pool } = await import("pg");
  const pool = new Pool({
    max: 1,
    idleTimeoutMillis: 0,
    // These override the PG* environment variables, which describe other servers.
    ssl: false,
    user: "postgres",
    stream: () => new PgliteSocket(opening),
  });
  return createPrisma(pool);
}
