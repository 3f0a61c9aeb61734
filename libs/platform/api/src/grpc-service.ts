import { v1 } from "@metafactor/contracts";

export const FAILURE_TRAILER_KEY = "failure-bin";

/** The permission level of a token. Each method lists the roles that may call it. */
export type TokenRole = "read" | "write" | "worker";

const ALL_ROLES: TokenRole[] = ["read", "write", "worker"];
const READ_ROLES: TokenRole[] = ["read", "write"];
const WRITE_ROLES: TokenRole[] = ["write"];
const UPLOAD_ROLES: TokenRole[] = ["write", "worker"];
const WORKER_ROLES: TokenRole[] = ["worker"];

type Messages = typeof v1;
type MethodName<Key> = Key extends `${infer Name}Request` ? Name : never;

interface Codec<Properties, Message> {
  encode: (message: Properties) => { finish: () => Uint8Array };
  decode: (bytes: Uint8Array) => Message;
}

type MessageCodec<Key> = Key extends keyof Messages
  ? Messages[Key] extends Codec<infer Properties, infer Message>
    ? { serialize: (message: Properties) => Buffer; deserialize: (bytes: Buffer) => Message }
    : never
  : never;

function createCodec<Key extends string>(key: Key): MessageCodec<Key> {
  const type = v1[key as keyof Messages] as Codec<object, object>;
  return {
    serialize: (message: object) => type.encode(message).finish(),
    deserialize: (bytes: Buffer) => type.decode(bytes),
  } as MessageCodec<Key>;
}

/**
 * Returns a factory of method definitions for `service`. `buf lint` ensures that method `Name`
 * takes a `NameRequest` and returns a `NameResponse`. Serializers accept plain objects, and
 * deserializers return message instances.
 */
function createMethodFactory(service: string) {
  return <Name extends MethodName<keyof Messages>>(
    name: Name,
    roles: TokenRole[],
    stream?: "request" | "response",
  ) => {
    const [request, response] = [createCodec(`${name}Request`), createCodec(`${name}Response`)];
    return {
      path: `/metafactor.v1.${service}/${name}`,
      roles,
      requestStream: stream === "request",
      responseStream: stream === "response",
      requestSerialize: request.serialize as (typeof request)["serialize"],
      requestDeserialize: request.deserialize as (typeof request)["deserialize"],
      responseSerialize: response.serialize as (typeof response)["serialize"],
      responseDeserialize: response.deserialize as (typeof response)["deserialize"],
    };
  };
}

const defineApiMethod = createMethodFactory("ApiService");
const defineQueryMethod = createMethodFactory("QueryService");
const defineWorkerMethod = createMethodFactory("WorkerService");

/** `ApiService` of api.proto. */
export const apiService = {
  getVersion: defineApiMethod("GetVersion", ALL_ROLES),
  hasBlob: defineApiMethod("HasBlob", ALL_ROLES),
  uploadBlob: defineApiMethod("UploadBlob", UPLOAD_ROLES, "request"),
  downloadBlob: defineApiMethod("DownloadBlob", ALL_ROLES, "response"),
  checkBlob: defineApiMethod("CheckBlob", ALL_ROLES),
  submit: defineApiMethod("Submit", WRITE_ROLES),
  watch: defineApiMethod("Watch", READ_ROLES, "response"),
  cancel: defineApiMethod("Cancel", WRITE_ROLES),
  getResult: defineApiMethod("GetResult", READ_ROLES),
  listRuns: defineApiMethod("ListRuns", READ_ROLES),
  getBacklog: defineApiMethod("GetBacklog", READ_ROLES),
  deleteRun: defineApiMethod("DeleteRun", WRITE_ROLES),
  deleteUnused: defineApiMethod("DeleteUnused", WRITE_ROLES),
};

/** `QueryService` of query.proto. */
export const queryService = {
  listStudies: defineQueryMethod("ListStudies", READ_ROLES),
  getStudy: defineQueryMethod("GetStudy", READ_ROLES),
  findRuns: defineQueryMethod("FindRuns", READ_ROLES),
  getRun: defineQueryMethod("GetRun", READ_ROLES),
  listSignatures: defineQueryMethod("ListSignatures", READ_ROLES),
  getSignature: defineQueryMethod("GetSignature", READ_ROLES),
  getGene: defineQueryMethod("GetGene", READ_ROLES),
  findSimilar: defineQueryMethod("FindSimilar", READ_ROLES),
  getOutcome: defineQueryMethod("GetOutcome", READ_ROLES),
  findReplicating: defineQueryMethod("FindReplicating", READ_ROLES),
  getProvenance: defineQueryMethod("GetProvenance", READ_ROLES),
  diffRuns: defineQueryMethod("DiffRuns", READ_ROLES),
  search: defineQueryMethod("Search", READ_ROLES),
};

/** `AnalysisService` of analysis.proto. */
export const analysisService = {
  submitAnalysis: createMethodFactory("AnalysisService")("SubmitAnalysis", WRITE_ROLES),
};

/** `WorkerService` of worker.proto. */
export const workerService = {
  beginTask: defineWorkerMethod("BeginTask", WORKER_ROLES),
  checkTask: defineWorkerMethod("CheckTask", WORKER_ROLES),
  returnTask: defineWorkerMethod("ReturnTask", WORKER_ROLES),
  completeTask: defineWorkerMethod("CompleteTask", WORKER_ROLES),
};

/** `ProjectionService` of projection.proto. */
export const projectionService = {
  score: createMethodFactory("ProjectionService")("Score", READ_ROLES, "request"),
};

/** Splits `chunk` into views of at most 1 MiB, well below gRPC's message size limit. */
export function* splitChunk(chunk: Uint8Array): Generator<Uint8Array> {
  const maxChunkBytes = 1024 * 1024;
  for (let start = 0; start < chunk.length; start += maxChunkBytes) {
    yield chunk.subarray(start, start + maxChunkBytes);
  }
}
