import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { TransientError } from "@metafactor/api";
import { createInputError, MetafactorError } from "@metafactor/errors";
import type { Pool } from "pg";
import { migrations } from "./generated/migrations";
import { applyMigrations } from "./migrate";
import { createPrisma } from "./prisma";
import { purgeDatabase } from "./purge";
import { createStore } from "./queries";
import { refreshStaleEvidence } from "./records/stale-evidence";
import type { DeliveryRepository, RunStore } from "./store";

export interface PostgresStore extends RunStore, DeliveryRepository {
  /** Applies the pending migrations. Several gateways may call it concurrently. */
  migrate(): Promise<void>;
  ping(): Promise<void>;
  close(): Promise<void>;
}

/**
 * Connects lazily. A call that fails transiently throws `TransientError`. `dataDirectory` is the
 * server's data directory. Without it, the operator must purge the server's files.
 */
export async function createPostgresStore(
  connectionString: string,
  dataDirectory?: string,
): Promise<PostgresStore> {
  const [pg, { createDeliveryQueries }] = await Promise.all([import("pg"), import("./deliveries")]);
  const pool = new pg.Pool({
    connectionString,
    application_name: "metafactor",
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    // Otherwise a gateway that is disconnected during a transaction holds its locks for hours.
    idle_in_transaction_session_timeout: 60_000,
  });
  // The pool discards a broken connection, and any query on it rejects.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  const prisma = await createPrisma(pool);

  const methods: PostgresStore = {
    ...createStore(prisma, async () => {
      if (dataDirectory) await purgePool(pool, dataDirectory);
    }),
    ...createDeliveryQueries(prisma),
    migrate: () => migratePool(pool).then(() => refreshStaleEvidence(prisma)),
    ping: async () => void (await pool.query("SELECT")),
    close: () => prisma.close().then(() => pool.end()),
  };
  const wrappedMethods = Object.entries(methods).map(([name, call]) => [
    name,
    (...values: unknown[]) =>
      (call as (...values: unknown[]) => Promise<unknown>)(...values).catch(throwTranslatedError),
  ]);
  return Object.fromEntries(wrappedMethods) as PostgresStore;
}

async function migratePool(pool: Pool): Promise<void> {
  const client = await pool.connect();
  try {
    await client.query("BEGIN");
    const query = async <Row>(statement: string, values?: unknown[]) => ({
      rows: (await client.query(statement, values)).rows as Row[],
    });
    await applyMigrations({ exec: query, query }, migrations);
    await client.query("COMMIT");
  } finally {
    // Closing the connection rolls back an uncommitted transaction.
    client.release(true);
  }
}

async function purgePool(pool: Pool, dataDirectory: string): Promise<void> {
  const client = await pool.connect();
  try {
    // The purge deletes files, so `dataDirectory` must belong to the connected server.
    const { rows } = await client.query<{ text: string }>(
      "SELECT pg_read_file('postmaster.pid') AS text",
    );
    if (rows[0].text !== (await readFile(join(dataDirectory, "postmaster.pid"), "utf8"))) {
      const message =
        "METAFACTOR_DATABASE_DIR is not the data directory of the server at METAFACTOR_DATABASE_URL.";
      throw createInputError({ file: dataDirectory, message });
    }
    await purgeDatabase(client, dataDirectory);
  } finally {
    // Closing the connection discards its settings.
    client.release(true);
  }
}

/** An error of pg, or one of Prisma whose `cause` chain ends in it. */
interface DatabaseError extends Error {
  code?: string;
  severity?: string;
  syscall?: string;
  kind?: string;
}

/**
 * SQLSTATEs: connection failure, shutdown, serialization failure or deadlock, too many connections,
 * read-only standby, and idle transaction timeout.
 */
const TRANSIENT_SQLSTATES = /^(08|57P|40|53300|25006|25P03)/;
/**
 * SQLSTATEs: insufficient disk or memory, invalid credentials, unknown database, and insufficient
 * privilege.
 */
const OPERATOR_SQLSTATES = /^(53|28|3D|42501)/;

function throwTranslatedError(error: DatabaseError): never {
  if (error instanceof MetafactorError) throw error;
  const chain = [error];
  while (chain.at(-1).cause instanceof Error) chain.push(chain.at(-1).cause as Error);
  const cause = chain.at(-1);
  // Prisma's own errors have a severity and a code too, but never a SQLSTATE.
  const state = cause.severity && /^[0-9A-Z]{5}$/.test(cause.code ?? "") ? cause.code : undefined;
  const isTransient = state
    ? TRANSIENT_SQLSTATES.test(state)
    : cause.code === "DRIVER.NOT_CONNECTED" ||
      (chain.some(({ kind }) => kind === "sql_connection") && cause.code === undefined) ||
      // Failing to open a certificate file also gives an errno code, but is not transient.
      (/^E(?!RR_)[A-Z_]+$/.test(cause.code ?? "") && cause.syscall !== "open") ||
      /Connection terminated|connection error|timeout exceeded when trying/.test(cause.message);
  if (isTransient) {
    const reason = state ?? cause.code ?? "no connection";
    throw new TransientError(`The database could not answer (${reason}).`, { cause: error });
  }
  if (!state || !OPERATOR_SQLSTATES.test(state)) throw error;
  const message = `The database refused (${cause.message}).`;
  const remedy = "Check its disk, its memory and METAFACTOR_DATABASE_URL, then try again.";
  throw new MetafactorError("unavailable", [{ message, remedy }], { cause: error });
}
