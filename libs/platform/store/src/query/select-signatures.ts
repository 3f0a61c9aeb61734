import type { PooledOutcome, Signature } from "@metafactor/api";
import { computeWaldRatio } from "@metafactor/inference";
import { type Database, selectRows, sql } from "../sql";
import { createConcurrentDeletionError } from "./request-parameters";

export interface SignatureSummary {
  signature: Signature;
  topGenes: string[];
  pooled?: PooledOutcome;
}

/** At most one of the two log ratios is set, and `error` is its standard error. */
export interface StoredRatios {
  logHazardRatio?: number;
  logOddsRatio?: number;
  error?: number;
}

interface Row extends Signature {
  row: number;
  topGenes: string[];
  counts: Pick<PooledOutcome, "studyCount" | "patientCount" | "eventCount">;
  ratios: StoredRatios;
  heterogeneity?: number;
}

/**
 * Adds the signature's summary to each of `items`. Omits an item whose run was deleted
 * concurrently.
 */
export async function describeSignatures<Item extends { id: number }>(
  database: Database,
  items: Item[],
): Promise<(Item & SignatureSummary)[]> {
  const rows = await selectRows<Row>(
    database,
    sql`
      SELECT signature.id AS row, left(hash, 12) AS id, kind, name, label,
        ARRAY(
          SELECT name FROM source JOIN study_version ON id = study_id
          WHERE signature_id = signature.id ORDER BY name COLLATE "C") AS studies,
        ARRAY(
          SELECT left(study_version.hash, 12) FROM source JOIN study_version ON id = study_id
          WHERE signature_id = signature.id ORDER BY name COLLATE "C") AS "studyVersions",
        gene_count AS "geneCount", origin_run.*, top_genes AS "topGenes",
        json_build_object('studyCount', pooled_studies, 'patientCount', pooled_patients,
          'eventCount', pooled_events) AS counts,
        json_build_object('logHazardRatio', pooled_log_hazard_ratio,
          'logOddsRatio', pooled_log_odds_ratio, 'error', pooled_standard_error) AS ratios,
        heterogeneity
      FROM signature, LATERAL (
        SELECT run.id AS "runId", run.name AS "runName", cautions
        FROM finding JOIN run USING (record_set_blob)
        WHERE signature_id = signature.id
        ORDER BY inherited, run.created_at DESC, run.id DESC LIMIT 1) AS origin_run
      WHERE signature.id = ANY(${items.map(({ id }) => id)}::int[])`,
  );
  const described = new Map(
    rows.map(({ row, topGenes, counts, ratios, heterogeneity = 0, ...signature }) => {
      const ratio = toRatioField(ratios);
      const pooled = ratio && { pooled: { ...counts, ...ratio, heterogeneity } };
      return [row, { signature, topGenes, ...pooled }];
    }),
  );
  return items.flatMap((item) =>
    described.has(item.id) ? { ...item, ...described.get(item.id)! } : [],
  );
}

export async function describeSignature(database: Database, id: number): Promise<SignatureSummary> {
  const [described] = await describeSignatures(database, [{ id }]);
  if (!described) throw createConcurrentDeletionError();
  return described;
}

/** An object with `hazardRatio` or `oddsRatio`, or undefined if there is no finite estimate. */
export function toRatioField({
  logHazardRatio,
  logOddsRatio,
  error: standardError = 0,
}: StoredRatios): Pick<PooledOutcome, "hazardRatio" | "oddsRatio"> | undefined {
  const estimate = logHazardRatio ?? logOddsRatio;
  const field = logHazardRatio === undefined ? "oddsRatio" : "hazardRatio";
  const ratio =
    estimate !== undefined && standardError > 0 && computeWaldRatio(estimate, standardError);
  return ratio ? { [field]: { ...ratio, standardError } } : undefined;
}

/** Returns the signatures of `runId`, in the order of its records. */
export async function selectRunSignatures(database: Database, runId: string) {
  const rows = await selectRows<{ id: number }>(
    database,
    sql`
      SELECT signature_id AS id FROM finding JOIN run USING (record_set_blob)
      WHERE run.id = ${runId}::uuid ORDER BY position`,
  );
  return describeSignatures(database, rows);
}
