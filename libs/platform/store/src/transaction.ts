import type { Database, PrismaClient } from "./prisma";
import { executeStatement, sql } from "./sql";

/**
 * Runs `work` in a transaction on rows that runs share. The lock is shared for "adds" and exclusive
 * for "removes", so a record or study that another transaction is about to use is never deleted.
 */
export function runTransaction<T>(
  prisma: PrismaClient,
  effect: "adds" | "removes",
  work: (transaction: Database) => Promise<T>,
): Promise<T> {
  const lock = effect === "adds" ? sql`pg_advisory_xact_lock_shared` : sql`pg_advisory_xact_lock`;
  return prisma.transaction(async (transaction) => {
    await executeStatement(transaction, sql`SELECT ${lock}(hashtext('metafactor records'))`);
    return work(transaction);
  });
}
