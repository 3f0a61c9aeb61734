import type { Api } from "@metafactor/api";
import { createInputError } from "@metafactor/errors";

/** Resolves `prefix` to a full run id. Rejects run names, which later runs may reuse. */
export async function resolveFullRunId({ queries }: Api, prefix: string): Promise<string> {
  const { runId, name } = (await queries.getRun({ run: prefix })).status;
  // A name such as "a" or "2024" may also be a prefix of its run's id.
  if (name !== prefix || runId === prefix) return runId;
  throw createInputError({
    message: `${JSON.stringify(prefix)} is a name, which several runs may have.`,
    remedy: "Give the run's id, as `metafactor status` lists it.",
  });
}
