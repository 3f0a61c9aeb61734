import type { QueryResponse } from "@metafactor/api";
import { toGeneKey } from "../records/genes";
import { selectRows, type SqlFragment, sql } from "../sql";
import { findStatuses } from "../status";
import { parseIdPrefix, requireText } from "./request-parameters";
import { resolvePageSize } from "./pagination";
import type { QueryHandler } from "./query";
import { describeSignatures } from "./select-signatures";
import { latestVersionCondition, selectStudies } from "./select-studies";

export const searchRecords: QueryHandler<"search"> = async (database, request) => {
  if (!request.text?.trim()) return { genes: [], signatures: [], studies: [], runs: [] };
  const text = requireText(request.text, "a search").trim();
  const limit = resolvePageSize(request.limit, 10, 100);
  const prefix = parseIdPrefix(text);
  // `strpos` instead of LIKE, in which % and _ are wildcards.
  const buildContainsCondition = (column: SqlFragment) =>
    sql`strpos(lower(${column}), lower(${text})) > 0`;
  const buildMatchCondition = (id: SqlFragment) =>
    sql`(${buildContainsCondition(sql`name`)} OR ${prefix ? sql`starts_with(${id}, ${prefix})` : sql`false`})`;
  const exactMatchFirst = sql`lower(name) = lower(${text}) DESC`;

  const genes = await selectRows<QueryResponse<"search">["genes"][number]>(
    database,
    sql`
      SELECT name AS symbol,
        (SELECT count(strength) FROM loading WHERE loading.gene = name) AS "signatureCount"
      FROM (
        SELECT name FROM gene WHERE starts_with(name, ${toGeneKey(text)})
        ORDER BY length(name), name COLLATE "C" LIMIT ${limit}::int) AS matching_genes`,
  );
  const signatures = await selectRows<{ id: number }>(
    database,
    sql`
      SELECT id FROM signature WHERE ${buildMatchCondition(sql`hash`)} OR ${buildContainsCondition(sql`label`)}
      ORDER BY ${exactMatchFirst}, id DESC LIMIT ${limit}::int`,
  );
  const runs = await selectRows<{ id: string }>(
    database,
    sql`
      SELECT id FROM run WHERE ${buildMatchCondition(sql`id::text`)}
      ORDER BY ${exactMatchFirst}, created_at DESC LIMIT ${limit}::int`,
  );
  return {
    genes,
    signatures: (await describeSignatures(database, signatures)).map(({ signature }) => signature),
    studies: await selectStudies(
      database,
      sql`${buildMatchCondition(sql`hash`)} AND ${latestVersionCondition}`,
      limit,
    ),
    runs: await findStatuses(
      database,
      runs.map(({ id }) => id),
    ),
  };
};
