import { randomUUID } from "node:crypto";
import type { Server } from "@grpc/grpc-js";
import {
  analysisService,
  type Api,
  type GrpcHandlerAdapters,
  type QueryResponse,
} from "@metafactor/api";
import type { v1 } from "@metafactor/contracts";
import { createInputError } from "@metafactor/errors";

/** Converts an analysis file that names stored studies to the input of the workflow `analysis`. */
export type AnalysisReader = (
  text: string,
  findStudy: (study: string) => Promise<QueryResponse<"getStudy">>,
) => Promise<unknown>;

/** Limits the analysis file's size, because parsing it blocks the server's main thread. */
const MAX_ANALYSIS_KIB = 128;

export function serveAnalyses(
  server: Server,
  { wrapUnary }: GrpcHandlerAdapters,
  api: Api,
  read: AnalysisReader,
) {
  server.addService(analysisService, {
    submitAnalysis: wrapUnary(
      async ({ analysis, runId: requestedId }: v1.SubmitAnalysisRequest) => {
        if (Buffer.byteLength(analysis) > MAX_ANALYSIS_KIB * 1024) {
          throw createInputError({
            message: `The analysis passes the limit of ${MAX_ANALYSIS_KIB} KiB.`,
          });
        }
        const runId = requestedId || randomUUID();
        const input = await read(analysis, (study) => api.queries.getStudy({ study }));
        await api.submit({ runId, workflow: "analysis", input });
        return { runId };
      },
    ),
  });
}
