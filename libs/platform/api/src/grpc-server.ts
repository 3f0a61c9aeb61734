import type { Server } from "@grpc/grpc-js";
import type { v1 } from "@metafactor/contracts";
import type { Api } from "./api";
import { createFailureResponse, type GrpcHandlerAdapters } from "./grpc-handlers";
import { apiService, splitChunk, queryService } from "./grpc-service";
import { parseJson } from "./parse-json";

export function serveApi(
  server: Server,
  { wrapUnary, wrapClientStream, wrapServerStream }: GrpcHandlerAdapters,
  api: Api,
): void {
  server.addService(apiService, {
    getVersion: wrapUnary(async () => ({ version: await api.version() })),
    hasBlob: wrapUnary(async ({ hash }: v1.HasBlobRequest) => ({
      present: await api.blobs.has(hash),
    })),
    uploadBlob: wrapClientStream<v1.UploadBlobRequest>(async (messages) => {
      const first = await messages.next();
      const { hash = "", taskId, chunk = new Uint8Array() } = first.done ? {} : first.value;
      async function* chunks() {
        if (chunk.length > 0) yield chunk;
        for await (const { chunk } of messages) if (chunk.length > 0) yield chunk;
      }
      await api.blobs.write(hash, chunks(), taskId);
    }),
    downloadBlob: wrapServerStream(async function* ({ hash }: v1.DownloadBlobRequest) {
      for await (const sourceChunk of api.blobs.read(hash)) {
        for (const chunk of splitChunk(sourceChunk)) yield { chunk };
      }
    }),
    checkBlob: wrapUnary(({ hash }: v1.CheckBlobRequest) => api.blobs.deleteIfCorrupt(hash)),
    submit: wrapUnary(({ runId, workflow, inputJson }: v1.SubmitRequest) =>
      api.submit({ runId, workflow, input: parseJson(inputJson, "input_json") }),
    ),
    watch: wrapServerStream(({ runId }: v1.WatchRequest, signal) => api.watch(runId, signal)),
    cancel: wrapUnary(({ runId }: v1.CancelRequest) => api.cancel(runId)),
    getResult: wrapUnary(({ runId }: v1.GetResultRequest, signal) =>
      api
        .result(runId, signal)
        .then((result) => ({ resultJson: JSON.stringify(result) }), createFailureResponse),
    ),
    listRuns: wrapUnary(async ({ runId, limit }: v1.ListRunsRequest) => ({
      runs: await api.listRuns({ runId: runId || undefined, limit: limit || undefined }),
    })),
    getBacklog: wrapUnary(async () => ({ tasks: await api.backlog() })),
    deleteRun: wrapUnary(async ({ runId }: v1.DeleteRunRequest) => ({
      freed: await api.deleteRun(runId),
    })),
    deleteUnused: wrapUnary(async () => ({ freed: await api.deleteUnused() })),
  });
  const queries = Object.entries(api.queries) as [string, (request: object) => Promise<object>][];
  server.addService(
    queryService,
    Object.fromEntries(
      queries.map(([name, runQuery]) => [
        name,
        wrapUnary((request: object) => runQuery({ ...request })),
      ]),
    ),
  );
}
