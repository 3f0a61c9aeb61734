import type { PrismaClient } from "../prisma";
import { selectRows, sql } from "../sql";
import { runTransaction } from "../transaction";
import { refreshEvidence } from "./refresh-evidence";

/** Recomputes the pooled results that a migration listed in `stale_evidence`, since SQL cannot. */
export async function refreshStaleEvidence(prisma: PrismaClient): Promise<void> {
  const stale = await selectRows<unknown>(
    prisma,
    sql`SELECT signature_id FROM stale_evidence LIMIT 1`,
  );
  if (stale.length === 0) return;
  await runTransaction(prisma, "removes", async (transaction) => {
    const rows = await selectRows<{ id: number }>(
      transaction,
      sql`
      DELETE FROM stale_evidence RETURNING signature_id AS id`,
    );
    await refreshEvidence(
      transaction,
      rows.map(({ id }) => id),
    );
  });
}
