import { hashStudy, type StudyRecord } from "@metafactor/records";
import { toCanonicalJson } from "@metafactor/task";
import { type Database, executeStatement, insertRows, selectRows, sql } from "../sql";

export interface StudyKey {
  id: number;
  hash: string;
}

/** Inserts the new study versions, and returns a function from a study name to its version's key. */
export async function writeStudies(
  database: Database,
  blob: string,
  studies: StudyRecord[],
): Promise<(name: string) => StudyKey> {
  const hashes = studies.map(hashStudy);
  const findKeys = () =>
    selectRows<StudyKey>(
      database,
      sql`SELECT id, hash FROM study_version WHERE hash = ANY(${hashes}::text[])`,
    );
  const existingKeys = await findKeys();
  for (const [index, study] of studies.entries()) {
    if (existingKeys.some(({ hash }) => hash === hashes[index])) continue;
    await executeStatement(
      database,
      sql`
        INSERT INTO study_version (name, hash, definition_json, files, samples, columns,
          feature_count, sample_count, patient_count, event_count)
        VALUES (${study.name}, ${hashes[index]}, ${toCanonicalJson(study.definition, "a study")},
          ${study.files}::text[], ${study.samples}::text[], ${study.columns}::text[],
          ${study.featureCount}::int, ${study.samples.length}::int,
          ${study.patientCount}::int, ${study.eventCount}::int)`,
    );
  }
  const stored = existingKeys.length === studies.length ? existingKeys : await findKeys();
  await insertRows(
    database,
    "record_set_study",
    { record_set_blob: "text", study_id: "int" },
    stored.map(({ id }) => [blob, id]),
  );
  return (name) => {
    const index = studies.findIndex((study) => study.name === name);
    if (index < 0) throw new Error(`The records refer to an unlisted study, ${name}.`);
    return stored.find(({ hash }) => hash === hashes[index])!;
  };
}
