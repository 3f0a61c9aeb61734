import { selectRows, sql } from "../sql";
import { buildKindCondition } from "./request-parameters";
import { createPaginator } from "./pagination";
import type { QueryHandler } from "./query";
import { buildRunCondition, resolveRun, resolveStudy } from "./resolve";
import { describeSignatures } from "./select-signatures";

export const listSignatures: QueryHandler<"listSignatures"> = async (database, request) => {
  const { after, limit, toPage } = createPaginator(request, "int");
  const run = request.run && (await resolveRun(database, request.run));
  const studies = request.study && (await resolveStudy(database, request.study));
  const fetchedRows = await selectRows<{ id: number }>(
    database,
    sql`
      SELECT id FROM signature
      WHERE ${buildKindCondition(request.kind)} AND ${run ? buildRunCondition(run) : sql`true`}
        AND ${
          studies
            ? sql`id IN (
                SELECT signature_id FROM source WHERE study_id = ANY(${studies}::int[]) UNION ALL
                SELECT signature_id FROM validation WHERE study_id = ANY(${studies}::int[]))`
            : sql`true`
        }
        AND ${after ? sql`id < ${after[0]}::int` : sql`true`}
      ORDER BY id DESC LIMIT ${limit}::int`,
  );
  const { rows, nextPageToken } = toPage(fetchedRows, ({ id }) => [id]);
  const signatures = (await describeSignatures(database, rows)).map(
    ({ signature, topGenes, pooled }) => ({ signature, topGenes, ...(pooled && { pooled }) }),
  );
  return { signatures, nextPageToken };
};
