import type { QueryResponse } from "@metafactor/api";
import { createInputError } from "@metafactor/errors";
import { type Database, selectRows, sql } from "../sql";
import type { QueryHandler } from "./query";
import { resolveRun, resolveSignature } from "./resolve";
import { type RunRow, selectRun } from "./select-run";
import { describeSignature } from "./select-signatures";
import { selectRunStudies } from "./select-studies";
import { flattenSettings } from "./settings";

export type Provenance = QueryResponse<"getProvenance">;

export const getProvenance: QueryHandler<"getProvenance"> = async (database, request) => {
  if (Boolean(request.run) === Boolean(request.signature)) {
    throw createInputError({ message: "Give either a run or a signature." });
  }
  const loadProvenance = async (id: string) =>
    selectProvenance(database, await selectRun(database, id));
  if (request.run) return loadProvenance(await resolveRun(database, request.run));
  const id = await resolveSignature(database, request.signature);
  const { signature } = await describeSignature(database, id);
  return { ...(await loadProvenance(signature.runId)), signature };
};

/** For a run without a result, the settings are taken from its input. */
export async function selectProvenance(database: Database, run: RunRow): Promise<Provenance> {
  const { status, workflow, input, result } = run;
  const { seed, settings = input, inputs = [] } = result.provenance ?? {};
  const tasks = await selectRows<Provenance["tasks"][number]>(
    database,
    sql`
      SELECT kind, version, count(*) FROM run_task JOIN task ON task.id = task_id
      WHERE run_id = ${status.runId}::uuid GROUP BY kind, version ORDER BY kind COLLATE "C", version`,
  );
  return {
    status,
    workflow,
    ...(seed !== undefined && { seed }),
    inputs,
    tasks,
    studies: await selectRunStudies(database, status.runId),
    // The analysis file's line numbers are used only in error messages.
    settings: flattenSettings(settings).filter(({ path }) => !path.startsWith("source.lines.")),
  };
}
