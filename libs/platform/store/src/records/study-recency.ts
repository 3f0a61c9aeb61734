// A study name resolves to the version defined by the most recently submitted finished run.
import { type Database, executeStatement, selectRows, sql, buildUnnestTable } from "../sql";

export interface RunRecords {
  runId: string;
  /** The primary key of the run's record set. */
  blob: string;
  definedStudies?: string[];
}

/**
 * Records a finished run's use of its studies. A study that is not among `definedStudies` was read
 * from the store, and keeps the time of definition that its version had when the run was submitted.
 */
export async function writeRunStudies(
  database: Database,
  { runId, blob, definedStudies }: RunRecords,
): Promise<void> {
  const isDefined = definedStudies
    ? sql`study_version.name = ANY(${definedStudies}::text[])`
    : sql`true`;
  await executeStatement(
    database,
    sql`
      INSERT INTO run_study (run_id, study_id, defined_at)
      SELECT run.id, study_id, CASE WHEN ${isDefined} THEN run.created_at ELSE (
        SELECT max(defined_at) FROM run_study
        WHERE run_study.study_id = study_version.id AND defined_at <= run.created_at) END
      FROM run, record_set_study JOIN study_version ON study_version.id = study_id
      WHERE run.id = ${runId}::uuid AND record_set_study.record_set_blob = ${blob}`,
  );
}

/**
 * Rewrites `recency_rank`, and returns the signatures whose pooled results may change with it: those
 * tested in several versions of a name whose ranks changed. No other writer may be active.
 */
export async function updateRecencyRanks(database: Database): Promise<number[]> {
  const changed = await selectRows<{ id: number; rank: number }>(
    database,
    sql`
      SELECT id, rank FROM (
        SELECT id, recency_rank, row_number() OVER (
          PARTITION BY name ORDER BY
            (SELECT max(defined_at) FROM run_study WHERE study_id = study_version.id) DESC NULLS LAST,
            id DESC) AS rank
        FROM study_version) AS ranked
      WHERE rank <> recency_rank`,
  );
  if (changed.length === 0) return [];
  const ranks = buildUnnestTable(
    { id: "int", rank: "int" },
    changed.map(({ id, rank }) => [id, rank]),
  );
  await executeStatement(
    database,
    sql`
      UPDATE study_version SET recency_rank = input.rank
      FROM (${ranks}) AS input WHERE study_version.id = input.id`,
  );
  const signatures = await selectRows<{ id: number }>(
    database,
    sql`
      SELECT DISTINCT signature_id AS id FROM validation JOIN study_version ON id = study_id
      WHERE name IN (SELECT name FROM study_version JOIN (${ranks}) AS input USING (id))
      GROUP BY signature_id, name HAVING count(DISTINCT study_id) > 1`,
  );
  return signatures.map(({ id }) => id);
}
