import { computeWaldRatio } from "@metafactor/inference";
import { computeSum } from "@metafactor/matrix";
import {
  type SqlValue,
  type Database,
  executeStatement,
  selectRows,
  sql,
  buildUnnestTable,
} from "../sql";
import {
  getMinSupportingCount,
  findExclusionReasons,
  type ExclusionReason,
  type StoredValidation,
  poolValidations,
} from "./evidence";
import { findOverlaps } from "./overlaps";

interface SignatureRow {
  id: number;
  kind: string;
  sources: number[];
  tests?: (StoredValidation & { standing: ExclusionReason })[];
}

/** Recomputes the validations' standings and the pooled results of the signatures `ids`. */
export async function refreshEvidence(database: Database, ids: number[]): Promise<void> {
  if (ids.length === 0) return;
  const signatures = await selectRows<SignatureRow>(
    database,
    sql`
      SELECT id, kind, ARRAY(SELECT study_id FROM source WHERE signature_id = signature.id) AS sources,
        (SELECT json_agg(test) FROM (
          SELECT serial, study_id AS "studyId", study_version.name AS study, held_out AS "heldOut",
            recency_rank AS "recencyRank",
            validation.sample_count AS patients, validation.event_count AS events, standing,
            coalesce(log_hazard_ratio, log_odds_ratio) AS "logRatio",
            outcome_type IS NOT NULL AS "isBinary", standard_error AS "standardError",
            p_value AS "pValue"
          FROM validation JOIN study_version ON study_version.id = study_id
          WHERE signature_id = signature.id) AS test) AS tests
      FROM signature WHERE id = ANY(${ids}::int[])`,
  );
  const overlap = await findOverlaps(
    database,
    signatures.flatMap(({ sources, tests = [] }) => [
      ...sources,
      ...tests.map((test) => test.studyId),
    ]),
  );

  const changes: SqlValue[][] = [];
  const summaries = signatures.map(({ id, kind, sources, tests = [] }) => {
    const standings = findExclusionReasons(tests, sources, overlap);
    tests.forEach(({ serial, standing }, index) => {
      if (standing !== standings[index]) changes.push([id, serial, standings[index]]);
    });
    const counted = tests.filter((_, index) => standings[index] === "counted");
    const { pooled, direction, supporting, opposing } = poolValidations(kind, counted);
    const z = pooled ? (direction * pooled.value) / pooled.standardError : 0;
    const minSupportingCount = Math.max(opposing.length + 1, getMinSupportingCount(counted.length));
    return [
      id,
      counted.length,
      computeSum(counted.map(({ patients }) => patients)),
      computeSum(counted.map(({ events }) => events)),
      counted[0]?.isBinary ? undefined : pooled?.value,
      counted[0]?.isBinary ? pooled?.value : undefined,
      pooled?.standardError,
      pooled && computeWaldRatio(pooled.value, pooled.standardError)?.pValue,
      pooled?.heterogeneity,
      z > 0 && supporting.length >= minSupportingCount ? supporting.length : 0,
      Math.abs(z),
    ];
  });

  await executeStatement(
    database,
    sql`
      UPDATE validation SET standing = input.standing
      FROM (${buildUnnestTable({ id: "int", serial: "int", standing: "text" }, changes)}) AS input
      WHERE signature_id = ANY(${ids}::int[])
        AND (signature_id, validation.serial) = (input.id, input.serial)`,
  );
  const columns = {
    id: "int",
    studies: "int",
    patients: "int",
    events: "int",
    log_hazard_ratio: "float8",
    log_odds_ratio: "float8",
    error: "float8",
    p: "float8",
    heterogeneity: "float8",
    replications: "int",
    evidence: "float8",
  };
  await executeStatement(
    database,
    sql`
      UPDATE signature SET pooled_studies = studies, pooled_patients = patients,
        pooled_events = events, pooled_log_hazard_ratio = log_hazard_ratio,
        pooled_log_odds_ratio = log_odds_ratio, pooled_standard_error = error,
        pooled_p_value = p, heterogeneity = input.heterogeneity,
        replications = input.replications, evidence = input.evidence
      FROM (${buildUnnestTable(columns, summaries)}) AS input
      WHERE signature.id = input.id AND signature.id = ANY(${ids}::int[])`,
  );
}
