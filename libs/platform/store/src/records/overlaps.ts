import { type Database, selectRows, sql } from "../sql";

/**
 * Matches a globally unique sample or patient id: a GEO, SRA or BioSample accession, or a TCGA
 * barcode.
 */
const ACCESSION = String.raw`^(GSM\d+|[SED]RR\d{6,}|SAM[NED][A-Z]?\d{6,}|TCGA-\w\w-\w{4})`;

/** Two study versions overlap if they share a name, a file and a sample id, or an accession. */
export async function findOverlaps(database: Database, studyIds: number[]) {
  const ids = [...new Set(studyIds)];
  const rows = await selectRows<{ pair: string }>(
    database,
    sql`
      WITH accessions AS (
        SELECT DISTINCT id, substring(translate(upper(sample), '._', '--') FROM ${ACCESSION}) AS accession
        FROM study_version, unnest(samples) AS sample
        WHERE id = ANY(${ids}::int[]) AND upper(left(sample, 3)) IN ('GSM', 'SRR', 'ERR', 'DRR', 'SAM', 'TCG')
      )
      SELECT a.id || ' ' || b.id AS pair FROM accessions a JOIN accessions b USING (accession)
      UNION
      SELECT a.id || ' ' || b.id FROM study_version a, study_version b
      WHERE a.id = ANY(${ids}::int[]) AND b.id = ANY(${ids}::int[]) AND CASE
        WHEN a.name = b.name THEN true
        WHEN a.files && b.files THEN EXISTS (SELECT unnest(a.samples) INTERSECT SELECT unnest(b.samples))
        ELSE false END`,
  );
  const pairs = new Set(rows.map(({ pair }) => pair));
  return (a: number, b: number) => pairs.has(`${a} ${b}`);
}
