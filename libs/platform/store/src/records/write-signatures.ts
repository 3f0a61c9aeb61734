import { createHash } from "node:crypto";
import type { SignatureRecord } from "@metafactor/records";
import { type Database, executeStatement, insertRows, selectRows, sql } from "../sql";
import { type RankedList, rankGenes } from "./genes";
import { packVector } from "./vector";
import type { StudyKey } from "./write-studies";

export const TOP_GENE_COUNT = 5;

type NewList = SignatureRecord & RankedList & { id: number };

/** Inserts the new `signatures` with their sources and genes, and returns the ids of all of them. */
export async function writeSignatures(
  database: Database,
  signatures: SignatureRecord[],
  getStudyKey: (name: string) => StudyKey,
): Promise<number[]> {
  const hashes = signatures.map((signature) => hashSignature(signature, getStudyKey));
  async function findIds() {
    const rows = await selectRows<{ id: number; hash: string }>(
      database,
      sql`SELECT id, hash FROM signature WHERE hash = ANY(${hashes}::text[])`,
    );
    return new Map(rows.map(({ id, hash }) => [hash, id]));
  }
  const existingIds = await findIds();
  // Reversed, so that descending id order lists each run's signatures in their original order.
  const added = signatures
    .flatMap((signature, index) =>
      existingIds.has(hashes[index])
        ? []
        : { ...signature, ...rankGenes(signature.loadings), hash: hashes[index] },
    )
    .reverse();
  await insertRows(
    database,
    "signature",
    {
      hash: "text",
      kind: "signature_kind",
      name: "text",
      label: "text",
      gene_count: "int",
      top_genes: "text[]",
    },
    added.map(({ hash, kind, name, label = "", genes }) => {
      return [hash, kind, name, label, genes.size, [...genes.keys()].slice(0, TOP_GENE_COUNT)];
    }),
  );
  const ids = await findIds();
  const lists = added.map((list) => ({ ...list, id: ids.get(list.hash)! }));
  await insertRows(
    database,
    "source",
    { signature_id: "int", study_id: "int" },
    lists.flatMap(({ id, studies }) => studies.map((study) => [id, getStudyKey(study).id])),
  );
  await writeLoadings(database, lists);
  await writeVectors(database, lists);
  return hashes.map((hash) => ids.get(hash)!);
}

function hashSignature(
  signature: SignatureRecord,
  getStudyKey: (name: string) => StudyKey,
): string {
  const { kind, name, label = "", studies, loadings } = signature;
  const { features, symbols, weights, probabilities = [] } = loadings;
  const sources = studies.map((study) => getStudyKey(study).hash).sort();
  const numbers = [weights, probabilities].map((values) => Array.from(values));
  return createHash("sha256")
    .update(JSON.stringify([kind, name, label, sources, features, symbols, numbers]))
    .digest("hex");
}

function writeLoadings(database: Database, lists: NewList[]): Promise<void> {
  return insertRows(
    database,
    "loading",
    {
      signature_id: "int",
      position: "int",
      feature: "text",
      symbol: "text",
      gene: "text",
      weight: "float8",
      probability: "float8",
      strength: "float8",
      rank: "int",
      feature_count: "int",
      mixed: "boolean",
    },
    lists.flatMap(({ id, order, keys, genes, loadings }) =>
      order.map((row, position) => {
        const gene = genes.get(keys[row])!;
        const representative = gene.row === row ? gene : undefined;
        return [
          id,
          position,
          loadings.features[row],
          loadings.symbols[row],
          keys[row],
          loadings.weights[row],
          loadings.probabilities?.[row],
          representative?.strength,
          representative?.rank,
          representative?.featureCount,
          representative?.mixed,
        ];
      }),
    ),
  );
}

async function writeVectors(database: Database, lists: NewList[]): Promise<void> {
  const names = [...new Set(lists.flatMap(({ genes }) => [...genes.keys()]))];
  let ids = await findGeneIds(database, names);
  const missing = names.filter((_, index) => ids[index] === 0);
  if (missing.length > 0) {
    await executeStatement(
      database,
      sql`INSERT INTO gene (name) SELECT unnest(${missing}::text[])`,
    );
    ids = await findGeneIds(database, names);
  }
  const idsByName = new Map(names.map((name, index) => [name, ids[index]]));
  await insertRows(
    database,
    "signature_vector",
    { signature_id: "int", packed: "bytea" },
    lists.map(({ id, genes }) => [
      id,
      packVector(
        [...genes.keys()].map((name) => idsByName.get(name)!),
        [...genes.values()].map(({ weight }) => weight),
      ),
    ]),
    100,
  );
}

/** Returns the id of each of `names`, or 0 for a gene that no signature contains. */
export async function findGeneIds(database: Database, names: string[]): Promise<number[]> {
  const [{ ids = [] }] = await selectRows<{ ids?: number[] }>(
    database,
    sql`
      SELECT array_agg(coalesce(gene.id, 0) ORDER BY ordinal) AS ids
      FROM unnest(${names}::text[]) WITH ORDINALITY AS input (name, ordinal)
      LEFT JOIN gene USING (name)`,
  );
  return ids;
}
