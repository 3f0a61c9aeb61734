import type { v1 } from "@metafactor/contracts";
import type { RunStatus } from "./api";
import { queryService } from "./grpc-service";

type Optional<T> = { [Key in keyof T]-?: null extends T[Key] ? Key : never }[keyof T];

/** A message as a plain object. Only fields that the proto marks `optional` may be absent. */
export type PlainMessage<T> = T extends (infer Item)[]
  ? PlainMessage<Item>[]
  : T extends object
    ? keyof RunStatus extends keyof T
      ? RunStatus
      : PlainFields<T>
    : T;

type PlainFields<T> = {
  [Key in Exclude<keyof T, Optional<T> | "$unknowns">]-?: PlainMessage<NonNullable<T[Key]>>;
} & { [Key in Optional<T>]?: PlainMessage<NonNullable<T[Key]>> };

type Service = typeof queryService;
export type QueryName = keyof Service;
export type QueryRequest<Name extends QueryName> = Parameters<Service[Name]["requestSerialize"]>[0];
export type QueryResponse<Name extends QueryName> = PlainMessage<
  Parameters<Service[Name]["responseSerialize"]>[0]
>;

/** `QueryService` of query.proto, which documents each call. */
export type QueryClient = {
  [Name in QueryName]: (request: QueryRequest<Name>) => Promise<QueryResponse<Name>>;
};

export type Study = PlainMessage<v1.Study.$Properties>;
export type Signature = PlainMessage<v1.Signature.$Properties>;
export type StudyOutcome = PlainMessage<v1.StudyOutcome.$Properties>;
export type PooledOutcome = PlainMessage<v1.PooledOutcome.$Properties>;

/** Creates a `QueryClient` object whose methods all delegate to `sendQuery`. */
export function createQueryClient(
  sendQuery: (name: QueryName, request: object) => Promise<unknown>,
): QueryClient {
  const names = Object.keys(queryService) as QueryName[];
  return Object.fromEntries(
    names.map((name) => [name, (request: object) => sendQuery(name, request)]),
  ) as QueryClient;
}
