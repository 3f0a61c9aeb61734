import { createInputError } from "@metafactor/errors";

export interface Migration {
  name: string;
  sql: string;
}

/** A transaction that, unlike Prisma's, can execute a script of several statements. */
export interface SqlTransaction {
  exec(script: string): Promise<unknown>;
  query<Row>(statement: string, values?: unknown[]): Promise<{ rows: Row[] }>;
}

/** Applies the pending `migrations`. Several gateways may call it concurrently. */
export async function applyMigrations(
  transaction: SqlTransaction,
  migrations: Migration[],
): Promise<void> {
  await transaction.exec(`
    SELECT pg_advisory_xact_lock(hashtext('metafactor migrations'));
    CREATE TABLE IF NOT EXISTS migration (name text PRIMARY KEY)`);
  const { rows } = await transaction.query<{ name: string }>("SELECT name FROM migration");

  const unknown = rows.find((row) => !migrations.some(({ name }) => name === row.name));
  if (unknown) {
    throw createInputError({
      message: `The database was written by a newer release of metafactor (${unknown.name}).`,
      remedy: "Upgrade metafactor, or use another workspace or database.",
    });
  }
  for (const { name, sql } of migrations) {
    if (rows.some((row) => row.name === name)) continue;
    await transaction.exec(sql);
    await transaction.query("INSERT INTO migration VALUES ($1)", [name]);
  }
}
