import pLimit from "p-limit";
import { unpackVector, type SparseGeneVector } from "../records/vector";
import { type Database, selectRows, type SqlFragment, sql } from "../sql";

export interface StoredVector extends SparseGeneVector {
  id: number;
  kind: string;
}

/** Limits the size of one result set. */
const BATCH_SIZE = 2000;

export async function selectVectors(
  database: Database,
  condition: SqlFragment,
): Promise<StoredVector[]> {
  const [{ ids = [], kinds = [], counts = [], packed = "" }] = await selectRows<{
    ids?: number[];
    kinds?: string[];
    counts?: number[];
    packed?: string;
  }>(
    database,
    sql`
      SELECT array_agg(id) AS ids, array_agg(kind) AS kinds, array_agg(gene_count) AS counts,
        encode(string_agg(packed, ''), 'base64') AS packed
      FROM (
        SELECT id, kind, gene_count, packed FROM signature JOIN signature_vector ON signature_id = id
        WHERE ${condition} ORDER BY id LIMIT ${BATCH_SIZE}::int) AS batch`,
  );
  const { buffer } = new Uint8Array(Buffer.from(packed, "base64"));
  let start = 0;
  const vectors = ids.map((id, index) => {
    const vector = unpackVector(buffer, start, counts[index]);
    start += 8 * counts[index];
    return { id, kind: kinds[index], ...vector };
  });
  if (ids.length < BATCH_SIZE) return vectors;
  const rest = await selectVectors(database, sql`${condition} AND id > ${ids.at(-1)}::int`);
  return vectors.concat(rest);
}

/**
 * An in-memory cache of every signature's vector, at 8 bytes per gene. Dot products in memory are
 * about 50 times as fast as a join on `loading`. Vectors are immutable, so only new ones are
 * fetched.
 */
export class VectorIndex {
  private vectors: StoredVector[] = [];
  private newest = { id: 0, hash: "" };
  private readonly serialize = pLimit(1);

  /** Returns the current vectors, including those that other gateways wrote. */
  loadVectors(database: Database): Promise<StoredVector[]> {
    return this.serialize(() => this.update(database));
  }

  private async update(database: Database): Promise<StoredVector[]> {
    const [{ count, newest, cached }] = await selectRows<{
      count: number;
      newest?: { id: number; hash: string };
      cached: boolean;
    }>(
      database,
      sql`
        SELECT (SELECT count(*) FROM signature_vector) AS count,
          (SELECT to_json(newest) FROM (SELECT id, hash FROM signature ORDER BY id DESC LIMIT 1) AS newest) AS newest,
          EXISTS (SELECT FROM signature WHERE id = ${this.newest.id}::int AND hash = ${this.newest.hash}) AS cached`,
    );
    // If the newest cached signature is missing, the database may have been restored from a backup.
    let vectors = cached ? this.vectors : [];
    const lastCachedId = cached ? this.newest.id : 0;
    if (newest && newest.id > lastCachedId) {
      const added = sql`id > ${lastCachedId}::int AND id <= ${newest.id}::int`;
      vectors = vectors.concat(await selectVectors(database, added));
    }
    if (vectors.length > count) {
      const [{ ids }] = await selectRows<{ ids: number[] }>(
        database,
        sql`SELECT ARRAY(SELECT id FROM signature) AS ids`,
      );
      const existingIds = new Set(ids);
      vectors = vectors.filter(({ id }) => existingIds.has(id));
    }
    this.newest = newest ?? { id: 0, hash: "" };
    return (this.vectors = vectors);
  }
}
