import type { SerializedError, RunStatus } from "@metafactor/api";
import type { ResultMetadata } from "@metafactor/records";
import { type Database, selectRows, sql } from "../sql";
import { findStatuses } from "../status";
import { createConcurrentDeletionError } from "./request-parameters";

export interface RunRow {
  status: RunStatus;
  workflow: string;
  input: unknown;
  /** Empty until the run has finished. */
  result: ResultMetadata;
  records?: string;
}

export async function selectRun(database: Database, id: string): Promise<RunRow> {
  const [status] = await findStatuses(database, [id]);
  const [row] = await selectRows<{
    workflow: string;
    input: string;
    result?: string;
    failure?: string;
    records?: string;
  }>(
    database,
    sql`
      SELECT workflow, input_json AS input, result_json AS result,
        failure_json AS failure, record_set_blob AS records
      FROM run WHERE id = ${id}::uuid`,
  );
  if (!status || !row) throw createConcurrentDeletionError();
  // `findStatuses` truncates the list of problems.
  if (status.failure)
    status.failure.problems = (JSON.parse(row.failure!) as SerializedError).problems;
  const result = (JSON.parse(row.result ?? "null") ?? {}) as ResultMetadata;
  return { ...row, status, input: JSON.parse(row.input), result };
}
