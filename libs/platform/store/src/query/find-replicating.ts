import { partitionByEffectDirection, type StoredValidation } from "../records/evidence";
import { selectRows, sql } from "../sql";
import { buildKindCondition } from "./request-parameters";
import { createPaginator, resolvePageSize } from "./pagination";
import type { QueryHandler } from "./query";
import { describeSignatures } from "./select-signatures";

interface Row {
  id: number;
  replications: number;
  evidence: number;
  tests: (Pick<StoredValidation, "study" | "logRatio" | "standardError" | "pValue"> & {
    version: string;
  })[];
}

export const findReplicatingSignatures: QueryHandler<"findReplicating"> = async (
  database,
  request,
) => {
  const { after, limit, toPage } = createPaginator(request, "int", "float", "int");
  const fetchedRows = await selectRows<Row>(
    database,
    sql`
      SELECT id, replications, evidence,
        (SELECT json_agg(test) FROM (
          SELECT name AS study, left(study_version.hash, 12) AS version,
            coalesce(log_hazard_ratio, log_odds_ratio) AS "logRatio",
            standard_error AS "standardError", p_value AS "pValue"
          FROM validation JOIN study_version ON study_version.id = study_id
          WHERE signature_id = signature.id AND standing = 'counted'
          ORDER BY name COLLATE "C") AS test) AS tests
      FROM signature
      WHERE replications >= ${resolvePageSize(request.minStudies, 2, 1e9)}::int AND ${buildKindCondition(request.kind)}
        AND ${
          after
            ? sql`(replications, evidence, id) < (${after[0]}::int, ${after[1]}::float8, ${after[2]}::int)`
            : sql`true`
        }
      ORDER BY replications DESC, evidence DESC, id DESC LIMIT ${limit}::int`,
  );
  const { rows, nextPageToken } = toPage(fetchedRows, (row) => [
    row.replications,
    row.evidence,
    row.id,
  ]);
  const replications = (await describeSignatures(database, rows)).map(
    ({ signature, pooled, tests }) => {
      const logRatio = pooled && Math.log((pooled.hazardRatio ?? pooled.oddsRatio)!.ratio);
      const { direction, supporting, opposing } = partitionByEffectDirection(
        signature.kind,
        tests,
        logRatio,
      );
      return {
        signature,
        prognosis: direction > 0 ? "worse" : "better",
        supporting: supporting.map(({ study }) => study),
        opposing: opposing.map(({ study }) => study),
        supportingVersions: supporting.map(({ version }) => version),
        opposingVersions: opposing.map(({ version }) => version),
        ...(pooled && { pooled }),
      };
    },
  );
  return { replications, nextPageToken };
};
