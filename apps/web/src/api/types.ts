// The contract's types, as the HTTP API serialises them.
import type { PlainMessage, QueryResponse, QueryName, RunStatus as Status } from "@metafactor/api";
import type { v1 } from "@metafactor/contracts";

/** Every protobuf message field is optional, but responses always set these. */
type RequiredField = "signature" | "status" | "loading" | "study";

type Json<T> = T extends (infer Item)[]
  ? Json<Item>[]
  : T extends object
    ? {
        [
          Key in keyof T as Key extends `${infer Name}Json` ? Name : Key
        ]-?: Key extends `${string}Json`
          ? unknown
          : undefined extends T[Key]
            ? Json<NonNullable<T[Key]>> | (Key extends RequiredField ? never : null)
            : Json<T[Key]>;
      }
    : T;

export type JsonQueryResponse<Name extends QueryName> = Json<QueryResponse<Name>>;
type Message<Properties> = Json<PlainMessage<Properties>>;

export type RunStatus = Json<Status>;
export type RunProgress = NonNullable<RunStatus["progress"]>;
export type Study = Message<v1.Study.$Properties>;
export type Signature = Message<v1.Signature.$Properties>;
export type HazardRatio = Message<v1.HazardRatio.$Properties>;

export interface AccessPermissions {
  read: boolean;
  write: boolean;
}
