import type { IncomingMessage } from "node:http";
import type { HttpBindings } from "@hono/node-server";
import { checkJsonSize } from "@metafactor/api";
import type { Context } from "hono";
import { HttpError } from "./errors";
import { encodeJson, queryToJson } from "./json";
import type { RpcMethod } from "./methods";

export const NDJSON_MEDIA_TYPE = "application/x-ndjson";

/** Equal to the gRPC server's message size limit. */
export const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;
/** Enough for the ids and values of a sample with a million features. */
const MAX_BODY_VALUES = 2_500_000;
const NEWLINE = 10;

/** Yields the request's message, or one message per NDJSON line for a client-streaming method. */
export function readRequestMessages(context: Context, method: RpcMethod): AsyncGenerator<unknown> {
  const request = context.req;
  const decode = (json: unknown) =>
    method.requestDeserialize(Buffer.from(encodeJson(method.request, json)));
  const query = new URL(request.url).searchParams;
  const isPost = request.method === "POST";

  // Requiring JSON prevents CSRF: a cross-origin page can post only forms or plain text without a
  // preflight.
  const type = request.header("content-type")?.split(";")[0].trim().toLowerCase();
  const isNdjson = type === NDJSON_MEDIA_TYPE && method.rpc.requestStream === true;
  if (isPost && type !== "application/json" && !isNdjson) {
    throw new HttpError(
      "wrong-type",
      "The body must be JSON.",
      "Send Content-Type: application/json.",
    );
  }
  if (isPost && query.size > 0) {
    throw new HttpError("input", "A POST takes its fields in the body, not in the URL.");
  }
  if (!isNdjson && Number(request.header("content-length")) > MAX_MESSAGE_BYTES)
    throw createTooLargeError();

  return (async function* () {
    if (!isPost) {
      yield decode(queryToJson(method.request, query));
      return;
    }
    for await (const text of readBodyTexts((context.env as HttpBindings).incoming, isNdjson)) {
      if (text.trim()) yield decode(parseBody(text));
      else if (!isNdjson) yield decode({});
    }
  })();
}

/** Yields the body, or each of its lines, buffering at most one message. */
async function* readBodyTexts(body: IncomingMessage, isNdjson: boolean) {
  let chunks: Uint8Array[] = [];
  let bytes = 0;
  const appendChunk = (piece: Uint8Array) => {
    if ((bytes += piece.length) > MAX_MESSAGE_BYTES) throw createTooLargeError();
    chunks.push(piece);
  };
  const text = () => new TextDecoder().decode(Buffer.concat(chunks));
  // Destroying `body` would close the connection before the client received the error response.
  for await (let chunk of body.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    for (
      let end;
      isNdjson && (end = chunk.indexOf(NEWLINE)) >= 0;
      chunk = chunk.subarray(end + 1)
    ) {
      appendChunk(chunk.subarray(0, end));
      yield text();
      [chunks, bytes] = [[], 0];
    }
    appendChunk(chunk);
  }
  yield text();
}

/**
 * Returns a signal that aborts when the client disconnects. Using the `Request`'s signal would
 * start a second read of the body.
 */
export function createDisconnectSignal(context: Context): AbortSignal {
  const { outgoing } = context.env as HttpBindings;
  const controller = new AbortController();
  if (outgoing.destroyed) controller.abort(null);
  else outgoing.once("close", () => controller.abort(null));
  return controller.signal;
}

function parseBody(text: string): unknown {
  checkJsonSize(text, "The body", MAX_BODY_VALUES);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new HttpError("input", `The body is not JSON (${(error as Error).message}).`);
  }
}

function createTooLargeError(): HttpError {
  return new HttpError(
    "too-large",
    `A message exceeds the limit of ${MAX_MESSAGE_BYTES / 1024 / 1024} MiB.`,
  );
}
