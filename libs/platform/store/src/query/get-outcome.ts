import type { QueryResponse, StudyOutcome } from "@metafactor/api";
import type { ExclusionReason } from "../records/evidence";
import { type Database, selectRows, sql } from "../sql";
import type { QueryHandler } from "./query";
import { resolveSignature } from "./resolve";
import { describeSignature, type StoredRatios, toRatioField } from "./select-signatures";

const NOTES: Partial<Record<ExclusionReason, string>> = {
  training: "The signature was estimated from these patients.",
  "no-estimate": "There is no estimate, as with too few genes measured or too few events.",
  "other-scale":
    "It has a binary outcome, and the studies with follow-up times are pooled instead.",
  superseded: "It was also tested in a more recently run version of this study.",
  overlapping: "Another study with some of these patients is pooled instead.",
};

interface Row extends Omit<StudyOutcome, "role" | "counted" | "note"> {
  standing: ExclusionReason;
  heldOut: boolean;
  /** The number of the study's patients with a known outcome that the validation excluded. */
  excludedCount: number;
  ratios: StoredRatios;
}

export const getOutcome: QueryHandler<"getOutcome"> = async (database, request) =>
  selectOutcome(database, await resolveSignature(database, request.signature));

export async function selectOutcome(
  database: Database,
  id: number,
): Promise<QueryResponse<"getOutcome">> {
  const { signature, pooled } = await describeSignature(database, id);
  const rows = await selectRows<Row>(
    database,
    sql`
      SELECT name AS study, left(hash, 12) AS "studyVersion", standing, held_out AS "heldOut",
        validation.sample_count AS "patientCount", validation.event_count AS "eventCount",
        patient_count - validation.sample_count AS "excludedCount", coverage, concordance,
        outcome_type AS "outcomeType", json_build_object('logHazardRatio', log_hazard_ratio,
          'logOddsRatio', log_odds_ratio, 'error', standard_error) AS ratios,
        (SELECT run.id FROM run WHERE record_set_blob = validation.record_set_blob
          ORDER BY created_at DESC LIMIT 1) AS "runId"
      FROM validation JOIN study_version ON study_version.id = study_id
      WHERE signature_id = ${id}::int AND standing <> 'repeat'
      ORDER BY name COLLATE "C", recency_rank`,
  );
  const outcomes = rows.map(({ standing, heldOut, excludedCount, ratios, ...row }) => {
    const exclusionNote = `Excluded: ${excludedCount} of its patients, such as duplicates of those in another study.`;
    return {
      ...row,
      role: heldOut ? "held-out" : standing === "training" ? "training" : "independent",
      counted: standing === "counted",
      note: NOTES[standing] ?? (excludedCount > 0 ? exclusionNote : ""),
      ...toRatioField(ratios),
    };
  });
  return { signature, outcomes, ...(pooled && { pooled }) };
}
