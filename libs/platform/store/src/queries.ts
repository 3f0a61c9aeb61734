import { createDeletionQueries } from "./deletion";
import type { PrismaClient } from "./prisma";
import { createResultQueries } from "./query/result-queries";
import { createRunQueries } from "./runs";
import { createStatusQueries } from "./status";
import type { RunStore } from "./store";
import { createTaskQueries } from "./tasks";

/** The `RunStore` implementation that PGlite and Postgres share. */
export function createStore(prisma: PrismaClient, purgeFiles: RunStore["purgeFiles"]): RunStore {
  return {
    purgeFiles,
    ...createRunQueries(prisma),
    ...createStatusQueries(prisma),
    ...createTaskQueries(prisma),
    ...createDeletionQueries(prisma),
    ...createResultQueries(prisma),
  };
}
