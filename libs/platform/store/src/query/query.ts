import type { QueryResponse, QueryName, QueryRequest } from "@metafactor/api";
import type { Database } from "../sql";
import type { VectorIndex } from "./vector-index";

export type QueryHandler<Name extends QueryName> = (
  database: Database,
  request: QueryRequest<Name>,
  vectors: VectorIndex,
) => Promise<QueryResponse<Name>>;
