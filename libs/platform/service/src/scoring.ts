import type { Server } from "@grpc/grpc-js";
import {
  type GrpcChannel,
  createFailureResponse,
  type GrpcHandlerAdapters,
  projectionService,
  readScoringRequest,
  type ScoringResult,
  toScoredSamplesMessage,
  type ScoringRequest,
} from "@metafactor/api";
import type { ThreadPool } from "@metafactor/bus";
import type { v1 } from "@metafactor/contracts";
import { MetafactorError } from "@metafactor/errors";
import { RequestBudget } from "./request-budget";

export const DEFAULT_SCORING_PORT = 7411;
const MAX_CONCURRENT_CALLS = 8;
const REQUEST_LIMITS = {
  maxBufferedBytes: 2 * 1024 ** 3,
  // Below a connection's 1000 streams, since a gateway forwards all of its calls on one connection.
  maxIncompleteRequests: 256,
};
const FIELD_OVERHEAD_BYTES = 32;

export type ScoringHandler = (request: ScoringRequest) => Promise<ScoringResult>;

/** Creates the request handler of a scoring thread. */
export function createScorer(score: ScoringHandler) {
  return (request: ScoringRequest): Promise<v1.ScoreResponse.$Properties> =>
    score(request).then(
      (scored) => ({ scored: toScoredSamplesMessage(scored) }),
      createFailureResponse,
    );
}

/**
 * `pool` is separate from the task threads, so that a request is never queued behind an analysis.
 * Single-sample requests go to `singleSamplePool`, whose one thread caches their scorers.
 */
export function serveScoring(
  server: Server,
  { wrapClientStream }: GrpcHandlerAdapters,
  pool: Pick<ThreadPool, "call">,
  singleSamplePool = pool,
  limits = REQUEST_LIMITS,
): void {
  const budget = new RequestBudget(limits.maxBufferedBytes, limits.maxIncompleteRequests);
  let callCount = 0;
  server.addService(projectionService, {
    score: wrapClientStream<v1.ScoreRequest>(async (messages) => {
      using reservation = budget.reserve();
      const request = await readScoringRequest(reservation.track(messages, estimateBytes));
      // Only a complete request counts, so a slow client cannot occupy a call slot.
      try {
        if (++callCount > MAX_CONCURRENT_CALLS) {
          const message = `The projection service has reached its limit of ${MAX_CONCURRENT_CALLS} calls at once.`;
          throw new MetafactorError("unavailable", [{ message, remedy: "Try again shortly." }]);
        }
        const threads = "sample" in request ? singleSamplePool : pool;
        return await threads.call<object>(request, new AbortController().signal);
      } finally {
        callCount--;
      }
    }),
  });
}

/** The memory that a decoded message retains. */
function estimateBytes(message: v1.ScoreRequest): number {
  const { model, expression, features, samples, sample, featureIds, optionsJson, scorer } = message;
  const files = [model, expression, features, samples].flatMap((file) => [
    file?.name,
    file?.content,
  ]);
  return [...files, ...featureIds, sample?.name, optionsJson, scorer].reduce(
    (sum, field) => sum + (field?.length ?? 0) + FIELD_OVERHEAD_BYTES,
    (sample?.values?.length ?? 0) * Float64Array.BYTES_PER_ELEMENT,
  );
}

const passThrough = (bytes: Buffer) => bytes;
/** Requests are forwarded undecoded. Responses are decoded, since the HTTP API returns JSON. */
const rawScoreMethod = {
  ...projectionService.score,
  requestSerialize: passThrough,
  requestDeserialize: passThrough,
};

/** Proxies `Score`, so that a client needs one address. The projection service checks the token. */
export function forwardScoring(
  server: Server,
  { wrapClientStream }: GrpcHandlerAdapters,
  projection: GrpcChannel,
): void {
  const score = wrapClientStream<Buffer>((messages, token) =>
    projection.callClientStream(rawScoreMethod, messages, token),
  );
  server.addService({ score: rawScoreMethod }, { score });
}
