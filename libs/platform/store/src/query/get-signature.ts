import type { QueryResponse } from "@metafactor/api";
import { selectRows, sql } from "../sql";
import { selectOutcome } from "./get-outcome";
import type { QueryHandler } from "./query";
import { resolveSignature } from "./resolve";

type Answer = QueryResponse<"getSignature">;

export const getSignature: QueryHandler<"getSignature"> = async (database, request) => {
  const id = await resolveSignature(database, request.signature);
  const loadings = await selectRows<Answer["loadings"][number]>(
    database,
    sql`
      SELECT feature, symbol, weight, probability FROM loading
      WHERE signature_id = ${id}::int ORDER BY position`,
  );
  const scores = await selectRows<Answer["scores"][number]>(
    database,
    sql`
      SELECT DISTINCT ON (study_version.name COLLATE "C")
        study_version.name AS study, left(hash, 12) AS "studyVersion", score.samples, scores AS values
      FROM score JOIN study_version ON study_version.id = study_id
        JOIN finding USING (signature_id, record_set_blob) JOIN run USING (record_set_blob)
      WHERE signature_id = ${id}::int
      ORDER BY study_version.name COLLATE "C", recency_rank, inherited, run.created_at DESC`,
  );
  // Figure data that include a superseded study version have the lowest priority.
  const [figures] = await selectRows<{ detail: string }>(
    database,
    sql`
      SELECT detail FROM finding JOIN run USING (record_set_blob)
      WHERE signature_id = ${id}::int AND detail IS NOT NULL
      ORDER BY EXISTS (
        SELECT FROM validation test JOIN validation judged USING (signature_id, study_id)
        WHERE (signature_id, test.record_set_blob) = (finding.signature_id, finding.record_set_blob)
          AND judged.standing = 'superseded'),
        created_at DESC LIMIT 1`,
  );
  return { ...(await selectOutcome(database, id)), loadings, scores, ...figures };
};
