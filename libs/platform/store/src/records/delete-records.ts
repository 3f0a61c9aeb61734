import { type Database, executeStatement, selectRows, sql } from "../sql";
import { refreshEvidence } from "./refresh-evidence";
import { updateRecencyRanks } from "./study-recency";

/**
 * Deletes the record sets that no run references, and the rows that only they reference. Requires
 * the exclusive records lock.
 */
export async function deleteUnusedRecords(database: Database): Promise<void> {
  const unused = sql`
    SELECT blob FROM record_set WHERE NOT EXISTS (SELECT FROM run WHERE record_set_blob = blob)`;
  const affectedSignatures = await selectRows<{ id: number }>(
    database,
    sql`SELECT DISTINCT signature_id AS id FROM finding WHERE record_set_blob IN (${unused})`,
  );
  await executeStatement(database, sql`DELETE FROM record_set WHERE blob IN (${unused})`);

  const ids = affectedSignatures.map(({ id }) => id);
  const orphans = sql`
    SELECT id FROM unnest(${ids}::int[]) AS id
    WHERE NOT EXISTS (SELECT FROM finding WHERE signature_id = id)`;
  const genes = await selectRows<{ gene: string }>(
    database,
    sql`SELECT DISTINCT gene FROM loading WHERE signature_id = ANY(ARRAY(${orphans}))`,
  );
  await executeStatement(database, sql`DELETE FROM signature WHERE id IN (${orphans})`);
  await executeStatement(
    database,
    sql`
      DELETE FROM gene WHERE name = ANY(${genes.map(({ gene }) => gene)}::text[])
        AND (SELECT true FROM loading WHERE loading.gene = name LIMIT 1) IS NULL`,
  );
  await executeStatement(
    database,
    sql`
      DELETE FROM study_version
      WHERE NOT EXISTS (SELECT FROM record_set_study WHERE study_id = study_version.id)`,
  );
  // The deleted run may have defined a study version whose record set another run still references.
  await refreshEvidence(database, [...ids, ...(await updateRecencyRanks(database))]);
}
