import type { ResultRecords } from "@metafactor/records";
import { type Database, executeStatement, insertRows, sql } from "../sql";
import { refreshEvidence } from "./refresh-evidence";
import { type RunRecords, updateRecencyRanks, writeRunStudies } from "./study-recency";
import { writeMetrics, writePredictions } from "./write-predictions";
import { writeSignatures } from "./write-signatures";
import { writeStudies } from "./write-studies";

/**
 * Stores a finished run's `records`, and updates recency ranks and pooled results. Call it within a
 * transaction.
 */
export async function writeRecords(
  database: Database,
  run: RunRecords,
  records: ResultRecords,
): Promise<void> {
  // Record sets share studies, signatures and genes. Serialising writers also keeps ids in commit
  // order.
  await executeStatement(
    database,
    sql`SELECT pg_advisory_xact_lock(hashtext('metafactor signatures'))`,
  );
  const signatureIds = await writeRecordSet(database, run.blob, records);
  await writeRunStudies(database, run);
  await refreshEvidence(database, [...signatureIds, ...(await updateRecencyRanks(database))]);
}

/**
 * Returns the ids of the record set's signatures, or an empty array if an earlier run wrote the
 * set.
 */
async function writeRecordSet(
  database: Database,
  blob: string,
  { studies, signatures, predictions = [], metrics = [] }: ResultRecords,
): Promise<number[]> {
  const isNew = await executeStatement(
    database,
    sql`INSERT INTO record_set (blob) VALUES (${blob}) ON CONFLICT DO NOTHING`,
  );
  if (!isNew) return [];

  const getStudyKey = await writeStudies(database, blob, studies);
  await writePredictions(database, blob, predictions, getStudyKey);
  await writeMetrics(database, blob, metrics, getStudyKey);
  const ids = await writeSignatures(database, signatures, getStudyKey);
  const lists = signatures.map((signature, index) => ({ ...signature, key: [ids[index], blob] }));
  const key = { signature_id: "int", record_set_blob: "text" };

  await insertRows(
    database,
    "finding",
    { ...key, position: "int", inherited: "boolean", detail: "text", cautions: "text[]" },
    lists.map(({ key, inherited = false, detail, cautions = [] }, index) => [
      ...key,
      index,
      inherited,
      detail,
      cautions,
    ]),
  );
  await insertRows(
    database,
    "score",
    { ...key, study_id: "int", samples: "text[]", scores: "float8[]" },
    lists.flatMap(({ key, scores }) =>
      scores.flatMap(({ study, samples, values }) => {
        const scored = samples.filter((_, index) => Number.isFinite(values[index]));
        const finite = Array.from(values).filter(Number.isFinite);
        return scored.length > 0 ? [[...key, getStudyKey(study).id, scored, finite]] : [];
      }),
    ),
    100,
  );
  await insertRows(
    database,
    "validation",
    {
      ...key,
      study_id: "int",
      held_out: "boolean",
      sample_count: "int",
      event_count: "int",
      coverage: "float8",
      log_hazard_ratio: "float8",
      outcome_type: "text",
      log_odds_ratio: "float8",
      standard_error: "float8",
      p_value: "float8",
      concordance: "float8",
    },
    lists.flatMap(({ key, validations }) =>
      validations.map((row) => [
        ...key,
        getStudyKey(row.study).id,
        row.heldOut ?? false,
        row.sampleCount,
        row.eventCount,
        row.coverage,
        row.logHazardRatio,
        row.outcomeType,
        row.logOddsRatio,
        row.standardError,
        row.pValue,
        row.concordance,
      ]),
    ),
  );
  return ids;
}
