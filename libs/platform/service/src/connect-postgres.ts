import { createInputError, MetafactorError } from "@metafactor/errors";
import type { Logger } from "@metafactor/queue";
import { createPostgresStore } from "@metafactor/store";
import { waitForDependency } from "./connect";

/** Waits for Postgres and migrates it. A rejected connection is a configuration error. */
export async function connectToPostgres(url: string, log: Logger, dataDirectory?: string) {
  const store = await createPostgresStore(url, dataDirectory);
  await waitForDependency("Postgres", log, () => store.migrate()).catch((error: Error) => {
    if (error instanceof MetafactorError) throw createInputError(...error.problems);
    // No patient data has been sent yet, so `error.message` is safe to log.
    throw createInputError({
      message: `Postgres cannot be used (${error.message}).`,
      remedy: "Check METAFACTOR_DATABASE_URL, with its password and its TLS settings.",
    });
  });
  return store;
}
