import type { Study } from "@metafactor/api";
import { type Database, selectRows, type SqlFragment, sql } from "../sql";

/** An SQL condition that selects the latest version of each name in the table `study_version`. */
export const latestVersionCondition = sql`recency_rank = 1`;

/**
 * Returns the versions that match `condition`, sorted by name and recency rank. `row` is the row
 * id.
 */
export async function selectStudyRows(database: Database, condition: SqlFragment, limit?: number) {
  const rows = await selectRows<Study & { row: number; recencyRank: number }>(
    database,
    sql`
      SELECT id AS row, recency_rank AS "recencyRank", name,
        left(hash, 12) AS version, feature_count AS "featureCount",
        sample_count AS "sampleCount", created_at AS "createdAt", ${latestVersionCondition} AS latest,
        (SELECT count(*) FROM record_set_study JOIN run USING (record_set_blob)
          WHERE study_id = study_version.id) AS "runCount",
        patient_count AS "patientCount", event_count AS "eventCount", columns
      FROM study_version WHERE ${condition}
      ORDER BY name COLLATE "C", recency_rank LIMIT ${limit}::int`,
  );
  return rows.map(({ row, recencyRank, ...study }) => ({
    row,
    recencyRank,
    study: { ...study, createdAt: new Date(study.createdAt).toISOString() },
  }));
}

export async function selectStudies(database: Database, condition: SqlFragment, limit?: number) {
  return (await selectStudyRows(database, condition, limit)).map(({ study }) => study);
}

export function selectRunStudies(database: Database, runId: string): Promise<Study[]> {
  return selectStudies(
    database,
    sql`id IN (SELECT study_id FROM record_set_study JOIN run USING (record_set_blob)
      WHERE run.id = ${runId}::uuid)`,
  );
}
