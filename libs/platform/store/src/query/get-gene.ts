import type { QueryResponse } from "@metafactor/api";
import { createInputError } from "@metafactor/errors";
import { SIGNIFICANCE_LEVEL } from "../records/evidence";
import { toGeneKey } from "../records/genes";
import { selectRows, sql } from "../sql";
import { parseSignatureKind, buildKindCondition, requireText } from "./request-parameters";
import { createPaginator } from "./pagination";
import type { QueryHandler } from "./query";
import { describeSignatures } from "./select-signatures";

type Role = QueryResponse<"getGene">["roles"][number];
type Row = Pick<Role, "loading" | "featureCount" | "strength" | "rank"> & {
  id: number;
  mixed: boolean;
};

export const getGene: QueryHandler<"getGene"> = async (database, request) => {
  const symbol = toGeneKey(requireText(request.symbol, "a gene"));
  const { minProbability = 0 } = request;
  if (!(minProbability >= 0 && minProbability <= 1)) {
    throw createInputError({
      message: `The minimum probability must be between 0 and 1, not ${minProbability}.`,
    });
  }
  const { after, limit, toPage } = createPaginator(request, "float", "int");
  // The index has this sort order, so a page's cost does not depend on the number of matching
  // signatures.
  const fetchedRows = await selectRows<Row>(
    database,
    sql`
      SELECT signature_id AS id, strength, rank, feature_count AS "featureCount", mixed,
        json_build_object('feature', feature, 'symbol', symbol, 'weight', weight,
          'probability', probability) AS loading
      FROM loading WHERE gene = ${symbol} AND strength IS NOT NULL
        AND coalesce(probability, 1) >= ${minProbability}::float8
        AND ${after ? sql`(strength, signature_id) < (${after[0]}::float8, ${after[1]}::int)` : sql`true`}
        AND ${
          parseSignatureKind(request.kind)
            ? sql`(SELECT ${buildKindCondition(request.kind)} FROM signature WHERE id = signature_id)`
            : sql`true`
        }
      ORDER BY strength DESC, signature_id DESC LIMIT ${limit}::int`,
  );
  const { rows, nextPageToken } = toPage(fetchedRows, ({ strength, id }) => [strength, id]);
  const roles = (await describeSignatures(database, rows)).map((row): Role => {
    const { signature, loading, featureCount, strength, rank, mixed, pooled } = row;
    const sign = mixed ? 0 : Math.sign(loading.weight ?? 0);
    const { ratio = 1, pValue = 1 } = pooled?.hazardRatio ?? pooled?.oddsRatio ?? {};
    const logRatio = pValue < SIGNIFICANCE_LEVEL ? sign * Math.log(ratio) : 0;
    return {
      signature,
      loading,
      featureCount,
      strength,
      rank,
      ...(pooled && { pooled }),
      direction: ["down", "mixed", "up"][sign + 1],
      prognosis: ["better", "", "worse"][Math.sign(logRatio) + 1],
    };
  });
  return { symbol, roles, nextPageToken };
};
