import { selectRows, sql } from "../sql";
import { createConcurrentDeletionError } from "./request-parameters";
import type { QueryHandler } from "./query";
import { resolveStudy } from "./resolve";
import { selectStudyRows } from "./select-studies";

export const getStudy: QueryHandler<"getStudy"> = async (database, request) => {
  const [id] = await resolveStudy(database, request.study);
  const fromClause = sql`FROM study_version WHERE id = ${id}::int`;
  const [stored] = await selectRows<{ json: string }>(
    database,
    sql`SELECT definition_json AS json ${fromClause}`,
  );
  const versions = await selectStudyRows(database, sql`name = (SELECT name ${fromClause})`);
  const study = versions.find(({ row }) => row === id)?.study;
  if (!study) throw createConcurrentDeletionError();
  return { study, versions: versions.map(({ study }) => study), definitionJson: stored.json };
};
