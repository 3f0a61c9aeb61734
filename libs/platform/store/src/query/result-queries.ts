import type { QueryName } from "@metafactor/api";
import type { Database } from "../sql";
import type { RunStore } from "../store";
import { diffRuns } from "./diff-runs";
import { findReplicatingSignatures } from "./find-replicating";
import { findRuns } from "./find-runs";
import { findSimilarSignatures } from "./find-similar";
import { getGene } from "./get-gene";
import { getOutcome } from "./get-outcome";
import { getProvenance } from "./get-provenance";
import { getRun } from "./get-run";
import { getSignature } from "./get-signature";
import { getStudy } from "./get-study";
import { listSignatures } from "./list-signatures";
import { listStudies } from "./list-studies";
import type { QueryHandler } from "./query";
import { searchRecords } from "./search";
import { VectorIndex } from "./vector-index";

const handlers: { [Name in QueryName]: QueryHandler<Name> } = {
  diffRuns,
  findReplicating: findReplicatingSignatures,
  findRuns,
  findSimilar: findSimilarSignatures,
  getGene,
  getOutcome,
  getProvenance,
  getRun,
  getSignature,
  getStudy,
  listSignatures,
  listStudies,
  search: searchRecords,
};

export function createResultQueries(database: Database) {
  const vectors = new VectorIndex();
  return {
    query: (name, request) => handlers[name](database, request, vectors),
  } satisfies Partial<RunStore>;
}
