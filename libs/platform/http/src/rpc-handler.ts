import { parseBearerToken, type SerializedError, deserializeError } from "@metafactor/api";
import type { Context } from "hono";
import { stream } from "hono/streaming";
import { isFailedOutcome } from "./contract";
import { toErrorResponse } from "./errors";
import { toJson } from "./json";
import type { RpcMethod } from "./methods";
import { createDisconnectSignal, NDJSON_MEDIA_TYPE, readRequestMessages } from "./requests";

export function getToken({ req }: Context): string | undefined {
  return parseBearerToken(req.header("authorization"));
}

/** Handles an HTTP request by calling the gRPC implementation of `method`. */
export async function handleRpcRequest(
  context: Context,
  method: RpcMethod,
  onError: (error: unknown) => void,
) {
  const { rpc, response, handleCall } = method;
  const signal = createDisconnectSignal(context);
  const messages = readRequestMessages(context, method);
  const result = rpc.requestStream
    ? handleCall(messages, getToken(context))
    : handleCall((await messages.next()).value, signal);

  if (!rpc.responseStream) {
    const message = ((await result) ?? {}) as { failure?: SerializedError };
    if (message.failure && response.fieldsArray.some(isFailedOutcome)) {
      throw deserializeError(message.failure);
    }
    return context.json(toJson(response, message));
  }

  // An error before the first message sets the HTTP status. A later error is sent as the last line.
  const responses = (result as AsyncIterable<object>)[Symbol.asyncIterator]();
  let next = await responses.next();
  context.header("Content-Type", NDJSON_MEDIA_TYPE);
  context.header("X-Accel-Buffering", "no");
  return stream(context, async (lines) => {
    try {
      for (; !next.done && !signal.aborted && !lines.aborted; next = await responses.next()) {
        await lines.writeln(JSON.stringify(toJson(response, next.value)));
      }
      await responses.return?.();
    } catch (error) {
      if (signal.aborted) return;
      onError(error);
      await lines.writeln(JSON.stringify(toErrorResponse(error).body));
    }
  });
}
