import { sql } from "../sql";
import { createPaginator } from "./pagination";
import type { QueryHandler } from "./query";
import { latestVersionCondition, selectStudyRows } from "./select-studies";

export const listStudies: QueryHandler<"listStudies"> = async (database, request) => {
  const { after, limit, toPage } = createPaginator(request, "text", "int");
  const afterCondition = after
    ? sql`(name COLLATE "C" > ${after[0]} OR name = ${after[0]} AND recency_rank > ${after[1]}::int)`
    : sql`true`;
  const condition = request.allVersions
    ? afterCondition
    : sql`${afterCondition} AND ${latestVersionCondition}`;
  const fetchedRows = await selectStudyRows(database, condition, limit);
  const { rows, nextPageToken } = toPage(fetchedRows, ({ study, recencyRank }) => [
    study.name,
    recencyRank,
  ]);
  return { studies: rows.map(({ study }) => study), nextPageToken };
};
