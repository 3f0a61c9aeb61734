import type { Pool } from "pg";
import type { Contract } from "./generated/contract";

export type PrismaClient = Awaited<ReturnType<typeof createPrisma>>;

/** The client, or one of its transactions. */
export type Database = Pick<PrismaClient, "orm" | "raw" | "query" | "execute">;

/** Prisma is imported here, so that a process that never opens a database does not load it. */
export async function createPrisma(pool: Pool) {
  const [{ postgres, contractFromJson }, { default: json }] = await Promise.all([
    import("./generated/prisma-runtime.js"),
    import("./generated/contract.json"),
  ]);
  return postgres({
    contract: contractFromJson<Contract>(json),
    pg: pool,
    // The table `migration` records the schema version, so the database has no Prisma contract
    // signature.
    verifyContractSignature: false,
  });
}
