import type { QueryRequest } from "@metafactor/api";
import { createInputError } from "@metafactor/errors";
import { toGeneKey } from "../records/genes";
import { normalizeWeights } from "../records/vector";
import { findGeneIds, TOP_GENE_COUNT } from "../records/write-signatures";
import { type Database, selectRows, sql } from "../sql";
import { parseSignatureKind, quoteText, requireText } from "./request-parameters";
import { createPaginator } from "./pagination";
import type { QueryHandler } from "./query";
import { resolveSignature } from "./resolve";
import { describeSignatures } from "./select-signatures";
import { createSimilarityScorer, type SimilarityResult } from "./similarity";
import type { StoredVector } from "./vector-index";

const MAX_GENE_COUNT = 50_000;

interface GeneList {
  /** The signature's row id, if the list is a stored signature. */
  id?: number;
  names: string[];
  weights?: number[];
}

type ScoredVector = SimilarityResult & { id: number; vector: StoredVector };

export const findSimilarSignatures: QueryHandler<"findSimilar"> = async (
  database,
  request,
  vectorIndex,
) => {
  const { after, limit, toPage } = createPaginator(request, "float", "int");
  const kind = parseSignatureKind(request.kind);
  if (Boolean(request.signature) === Boolean(request.genes?.length)) {
    throw createInputError({ message: "Give either a signature or a list of genes." });
  }
  const list = request.signature
    ? await selectGeneList(database, request.signature)
    : parseGeneList(request);
  const genes = await findGeneIds(database, list.names);
  const weights = list.weights && normalizeWeights(list.weights);
  const compare = createSimilarityScorer({ genes, weights });

  const [maxSimilarity, lastId] = (after ?? [Infinity, 0]) as number[];
  const scoredVectors: ScoredVector[] = [];
  for (const vector of await vectorIndex.loadVectors(database)) {
    const { id } = vector;
    if (id === list.id || (kind && vector.kind !== kind)) continue;
    const { similarity, direction, sharedGeneCount } = compare(vector);
    if (
      sharedGeneCount > 0 &&
      (similarity < maxSimilarity || (similarity === maxSimilarity && id < lastId))
    ) {
      scoredVectors.push({ id, vector, similarity, direction, sharedGeneCount });
    }
  }
  // A typed-array sort finds the page's minimum similarity, so few objects need sorting.
  const minSimilarity =
    Float64Array.from(scoredVectors, ({ similarity }) => similarity)
      .sort()
      .at(-limit) ?? 0;
  const candidates = scoredVectors
    .filter(({ similarity }) => similarity >= minSimilarity)
    .sort((a, b) => b.similarity - a.similarity || b.id - a.id);
  const { rows, nextPageToken } = toPage(candidates, ({ similarity, id }) => [similarity, id]);

  const indexByGene = new Map(genes.map((gene, index) => [gene, index]));
  function findTopGenes({ vector, direction }: ScoredVector): string[] {
    const contributions = Array.from(vector.genes).flatMap((gene, index) => {
      const queryIndex = indexByGene.get(gene);
      if (queryIndex === undefined) return [];
      const storedWeight = vector.weights[index];
      const contribution = weights ? storedWeight * weights[queryIndex] : Math.abs(storedWeight);
      return {
        name: list.names[queryIndex],
        contribution: direction === "opposite" ? -contribution : contribution,
      };
    });
    contributions.sort((a, b) => b.contribution - a.contribution);
    return contributions.slice(0, TOP_GENE_COUNT).map(({ name }) => name);
  }
  const matches = (await describeSignatures(database, rows)).map((row) => {
    const { signature, similarity, direction, sharedGeneCount } = row;
    return { signature, similarity, direction, sharedGeneCount, topGenes: findTopGenes(row) };
  });
  return {
    matches,
    unknownGenes: list.names.filter((_, index) => genes[index] === 0),
    nextPageToken,
  };
};

async function selectGeneList(database: Database, signature: string): Promise<GeneList> {
  const id = await resolveSignature(database, signature);
  const [{ names = [], weights = [] }] = await selectRows<Partial<GeneList>>(
    database,
    sql`
      SELECT array_agg(gene) AS names, array_agg(coalesce(weight, 0)) AS weights
      FROM loading WHERE signature_id = ${id}::int AND strength IS NOT NULL`,
  );
  return { id, names, weights };
}

function parseGeneList({ genes = [], weights = [] }: QueryRequest<"findSimilar">): GeneList {
  const createError = (message: string, remedy: string) => createInputError({ message, remedy });
  if (genes.length > MAX_GENE_COUNT) {
    throw createError(
      `A list has at most ${MAX_GENE_COUNT} genes.`,
      "Keep those with the largest absolute weights.",
    );
  }
  const weighted = weights.length > 0;
  if (weighted && (weights.length !== genes.length || !weights.every(Number.isFinite))) {
    throw createError(
      "The weights must be finite numbers, one for each gene.",
      "Correct the weights, or omit them.",
    );
  }
  if (weighted && weights.every((weight) => weight === 0)) {
    throw createError("Every weight is zero.", "Omit the weights.");
  }
  const byGene = new Map<string, number>();
  genes.forEach((gene, index) => {
    const key = toGeneKey(requireText(gene, "each gene"));
    if (byGene.has(key) && byGene.get(key) !== weights[index]) {
      throw createError(`The gene ${quoteText(gene)} has two weights.`, "List it once.");
    }
    byGene.set(key, weights[index]);
  });
  return { names: [...byGene.keys()], weights: weighted ? [...byGene.values()] : undefined };
}
