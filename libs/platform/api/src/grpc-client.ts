import type { v1 } from "@metafactor/contracts";
import { toCanonicalJson } from "@metafactor/task";
import type { Api, DeletionCounts, RunProgress, RunStatus } from "./api";
import { deserializeError } from "./failure";
import type { GrpcChannel, GrpcMethod } from "./grpc-channel";
import { apiService as service, splitChunk, queryService } from "./grpc-service";
import { createQueryClient } from "./queries";

/** Implements `Api` with gRPC calls on a channel. */
export function createGrpcApi({ callUnary, callServerStream, callClientStream }: GrpcChannel): Api {
  return {
    blobs: {
      has: async (hash) => (await callUnary(service.hasBlob, { hash })).present,
      async *read(hash) {
        for await (const { chunk } of callServerStream(service.downloadBlob, { hash })) yield chunk;
      },
      async write(hash, chunks, taskId) {
        async function* messages(): AsyncGenerator<v1.UploadBlobRequest.$Properties> {
          yield { hash, taskId };
          for await (const sourceChunk of chunks)
            for (const chunk of splitChunk(sourceChunk)) yield { chunk };
        }
        await callClientStream(service.uploadBlob, messages());
      },
      deleteIfCorrupt: async (hash) => void (await callUnary(service.checkBlob, { hash })),
    },
    queries: createQueryClient(async (name, request) =>
      toPlainObject(await callUnary(queryService[name] as GrpcMethod<object, object>, request)),
    ),
    version: async () => (await callUnary(service.getVersion, {})).version,
    async submit({ runId, workflow, input }) {
      await callUnary(service.submit, {
        runId,
        workflow,
        inputJson: toCanonicalJson(input, "input"),
      });
    },
    async *watch(runId, signal) {
      for await (const progress of callServerStream(service.watch, { runId }, signal))
        yield toPlainObject(progress) as RunProgress;
    },
    cancel: async (runId) => void (await callUnary(service.cancel, { runId })),
    async result(runId, signal) {
      const { resultJson, failure } = await callUnary(service.getResult, { runId }, signal);
      if (failure) throw deserializeError(failure);
      return JSON.parse(resultJson!) as unknown;
    },
    listRuns: async (query = {}) =>
      toPlainObject((await callUnary(service.listRuns, query)).runs) as RunStatus[],
    backlog: async () => ({ ...(await callUnary(service.getBacklog, {})).tasks }),
    deleteRun: async (runId) => toDeletionResult(await callUnary(service.deleteRun, { runId })),
    deleteUnused: async () => toDeletionResult(await callUnary(service.deleteUnused, {})),
  };
}

/** The `bytes` field is a uint64, which protobufjs decodes as an object. */
function toDeletionResult({ freed }: Pick<v1.DeleteRunResponse, "freed">): DeletionCounts {
  return { ...(toPlainObject(freed) as DeletionCounts), bytes: Number(freed?.bytes) };
}

/**
 * Copies a decoded message to a plain object, with the defaults from its prototype and no nulls.
 */
function toPlainObject(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(toPlainObject);
  if (typeof value !== "object" || value === null) return value;
  const plain: Record<string, unknown> = {};
  for (const key in value) {
    const field = value[key as keyof typeof value] as unknown;
    if (field != null && typeof field !== "function") plain[key] = toPlainObject(field);
  }
  return plain;
}
