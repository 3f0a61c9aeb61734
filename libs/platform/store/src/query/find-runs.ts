import { selectRows, sql } from "../sql";
import { findStatuses } from "../status";
import { parseChoice } from "./request-parameters";
import { createPaginator } from "./pagination";
import type { QueryHandler } from "./query";
import { resolveStudy } from "./resolve";

const STATES = ["running", "interrupted", "finished", "failed", "cancelled"];

export const findRuns: QueryHandler<"findRuns"> = async (database, request) => {
  const { after, limit, toPage } = createPaginator(request, "time", "uuid");
  const state = parseChoice(request.state, STATES, "state");
  const studies = request.study && (await resolveStudy(database, request.study));
  const fetchedRows = await selectRows<{
    id: string;
    createdAt: string;
    studies: string[];
    studyVersions: string[];
    signatureCount: number;
  }>(
    database,
    sql`
      SELECT id, created_at AS "createdAt",
        ARRAY(
          SELECT name FROM record_set_study JOIN study_version ON study_version.id = study_id
          WHERE record_set_blob = run.record_set_blob ORDER BY name COLLATE "C") AS studies,
        ARRAY(
          SELECT left(hash, 12) FROM record_set_study JOIN study_version ON study_version.id = study_id
          WHERE record_set_blob = run.record_set_blob ORDER BY name COLLATE "C") AS "studyVersions",
        (SELECT count(*) FROM finding WHERE record_set_blob = run.record_set_blob) AS "signatureCount"
      FROM run
      WHERE ${state ? sql`state = ${state}::run_state` : sql`true`}
        AND ${request.name ? sql`name = ${request.name}` : sql`true`}
        AND ${
          studies
            ? sql`record_set_blob IN (
                SELECT record_set_blob FROM record_set_study WHERE study_id = ANY(${studies}::int[]))`
            : sql`true`
        }
        AND ${
          after
            ? sql`(created_at, id) < (${new Date(after[0]).toISOString()}::timestamptz, ${after[1]}::uuid)`
            : sql`true`
        }
      ORDER BY created_at DESC, id DESC LIMIT ${limit}::int`,
  );
  const { rows, nextPageToken } = toPage(fetchedRows, ({ createdAt, id }) => [
    Date.parse(createdAt),
    id,
  ]);
  const statuses = await findStatuses(
    database,
    rows.map(({ id }) => id),
  );
  const runs = statuses.map((status) => {
    const { studies, studyVersions, signatureCount } = rows.find(({ id }) => id === status.runId)!;
    return { status, studies, studyVersions, signatureCount };
  });
  return { runs, nextPageToken };
};
