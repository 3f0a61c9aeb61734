import { Readable, type Writable } from "node:stream";
import type * as Grpc from "@grpc/grpc-js";
import { v1 } from "@metafactor/contracts";
import type { ErrorCode } from "@metafactor/errors";
import { type SerializedError, serializeError } from "./failure";
import { FAILURE_TRAILER_KEY } from "./grpc-service";
import { parseBearerToken } from "./authorization";
import { createIdleError, IDLE_TIMEOUT_MS, withIdleTimeout } from "./idle-timeout";
import { TransientError } from "./retry";

type HandlerResult = Promise<object | void>;

/**
 * Adapts async functions to gRPC handlers. `signal` aborts when the client cancels or disconnects.
 */
export interface GrpcHandlerAdapters {
  wrapUnary: <Request>(
    handler: (request: Request, signal: AbortSignal) => HandlerResult,
  ) => Grpc.handleUnaryCall<Request, object>;
  wrapClientStream: <Request>(
    handler: (requests: AsyncIterableIterator<Request>, token?: string) => HandlerResult,
  ) => Grpc.handleClientStreamingCall<Request, object>;
  wrapServerStream: <Request>(
    handler: (request: Request, signal: AbortSignal) => AsyncIterable<object>,
  ) => Grpc.handleServerStreamingCall<Request, object>;
}

/**
 * Puts `error` in the response body, for methods whose failure may exceed the size limit of a
 * trailer.
 */
export function createFailureResponse(error: unknown): { failure: SerializedError } {
  if (error instanceof TransientError) throw error;
  return { failure: serializeError(error) };
}

export function getToken(metadata: Grpc.Metadata): string | undefined {
  return parseBearerToken(metadata.get("authorization")[0]);
}

export async function createHandlers(
  onError?: (error: unknown, method: string) => void,
): Promise<GrpcHandlerAdapters> {
  const { Metadata, status } = await import("@grpc/grpc-js");
  const statuses: Record<ErrorCode, Grpc.status> = {
    input: status.INVALID_ARGUMENT,
    "not-found": status.NOT_FOUND,
    cancelled: status.CANCELLED,
    unavailable: status.UNAVAILABLE,
    corrupt: status.DATA_LOSS,
    internal: status.INTERNAL,
  };

  function toStatus(error: unknown, call: { getPath(): string; cancelled: boolean }) {
    if (!call.cancelled) onError?.(error, call.getPath());
    const failure = serializeError(error);
    const details = (failure.problems?.[0]?.message ?? "").slice(0, 500).replace(/\p{Cs}/gu, "");
    if (error instanceof TransientError) return { code: status.UNAVAILABLE, details };
    const metadata = new Metadata();
    metadata.set(FAILURE_TRAILER_KEY, v1.Failure.encode(failure).finish() as Buffer);
    return { code: statuses[failure.code as ErrorCode], details, metadata };
  }

  function createCancellationSignal(call: NodeJS.EventEmitter): AbortSignal {
    const controller = new AbortController();
    call.once("cancelled", () => controller.abort(null));
    return controller.signal;
  }

  const toCallbackHandler =
    <Call extends Parameters<typeof toStatus>[1]>(handler: (call: Call) => HandlerResult) =>
    (call: Call, reply: Grpc.sendUnaryData<object>) =>
      void Promise.resolve(call)
        .then(handler)
        .then(
          (response) => reply(null, response ?? {}),
          (error) => reply(toStatus(error, call)),
        );

  return {
    wrapUnary: (handler) =>
      toCallbackHandler((call) => handler(call.request, createCancellationSignal(call))),
    wrapClientStream: (handler) =>
      toCallbackHandler((call) =>
        handler(
          withIdleTimeout(call.iterator({ destroyOnReturn: false })),
          getToken(call.metadata),
        ),
      ),
    wrapServerStream: (handler) => (call) => {
      const responses = Readable.from(handler(call.request, createCancellationSignal(call)), {
        highWaterMark: 1,
      });
      responses.on("error", (error) => call.emit("error", toStatus(error, call)));
      responses.pipe(call as Writable);
      // The source is paused while the client does not read, and may hold an open file.
      let timer: NodeJS.Timeout | undefined;
      const stopTimer = () => clearTimeout(timer);
      responses.on("pause", () => {
        stopTimer();
        if (responses.destroyed) return;
        timer = setTimeout(() => responses.destroy(createIdleError()), IDLE_TIMEOUT_MS).unref();
      });
      responses.on("resume", stopTimer).on("close", stopTimer);
      call.on("cancelled", () => responses.destroy());
    },
  };
}
