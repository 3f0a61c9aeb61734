import { addAbortListener } from "node:events";
import { Readable, type Writable } from "node:stream";
import type * as Grpc from "@grpc/grpc-js";
import { v1 } from "@metafactor/contracts";
import { MetafactorError, TokenRejectedError } from "@metafactor/errors";
import type { ServerAddress } from "./address";
import { deserializeError } from "./failure";
import { FAILURE_TRAILER_KEY } from "./grpc-service";
import { TransientError } from "./retry";

export type GrpcMethod<Request, Response> = Pick<
  Grpc.MethodDefinition<Request, Response>,
  "path" | "requestSerialize" | "responseDeserialize"
>;

/** Serializable, so that it can be passed to a worker thread. */
export interface ChannelOptions {
  /** Equivalent servers. After a connection error, calls fail over to the next address. */
  addresses: ServerAddress[];
  token?: string;
  /** PEM CA certificates that replace the default trust store. */
  authority?: string;
}

/**
 * A gRPC client. A lost connection throws `TransientError`, and aborting `signal` cancels the call.
 */
export interface GrpcChannel {
  callUnary: <Request, Response>(
    method: GrpcMethod<Request, Response>,
    request: Request,
    signal?: AbortSignal,
  ) => Promise<Response>;
  callServerStream: <Request, Response>(
    method: GrpcMethod<Request, Response>,
    request: Request,
    signal?: AbortSignal,
  ) => AsyncIterable<Response>;
  /** `token` overrides the channel's token, for a proxied call. */
  callClientStream: <Request, Response>(
    method: GrpcMethod<Request, Response>,
    requests: AsyncIterable<Request> | Iterable<Request>,
    token?: string,
  ) => Promise<Response>;
  close: () => void;
}

/** `traceparent` returns the W3C trace context of the current call, if there is one. */
export async function openChannel(
  options: ChannelOptions,
  traceparent?: () => string | undefined,
): Promise<GrpcChannel> {
  const { Client, credentials, Metadata, status } = await import("@grpc/grpc-js");
  const { addresses, authority } = options;
  const isLocal = ({ target }: ServerAddress) => target.startsWith("unix:");
  const clients = addresses.map(
    (address) =>
      new Client(
        address.target,
        address.tls
          ? credentials.createSsl(authority ? Buffer.from(authority) : undefined)
          : credentials.createInsecure(),
        {
          "grpc.enable_http_proxy": 0,
          // With retries enabled, gRPC buffers a copy of every upload.
          "grpc.enable_retries": 0,
          "grpc.enable_channelz": 0,
          // Each channel opens a separate connection, which a load balancer can route to another
          // gateway.
          "grpc.use_local_subchannel_pool": 1,
          "grpc.service_config_disable_resolution": 1,
          "grpc.max_receive_message_length": -1,
          "grpc.initial_reconnect_backoff_ms": 200,
          "grpc.max_reconnect_backoff_ms": 2000,
          "grpc.dns_min_time_between_resolutions_ms": 2000,
          "grpc-node.flow_control_window": 4 * 1024 * 1024,
          // Keepalive detects a remote host that fails without closing its connections. It is off
          // for Unix sockets, whose peer may only be suspended.
          ...(!isLocal(address) && { "grpc.keepalive_time_ms": 20_000 }),
        },
      ),
  );
  let currentIndex = 0;

  function prepareCall<Request, Response>(
    method: GrpcMethod<Request, Response>,
    token = options.token,
  ) {
    const index = currentIndex;
    const metadata = new Metadata();
    if (token) metadata.set("authorization", `Bearer ${token}`);
    const trace = traceparent?.();
    if (trace) metadata.set("traceparent", trace);
    return {
      client: clients[index],
      codec: [method.path, method.requestSerialize, method.responseDeserialize] as const,
      metadata,
      translateError: (error: Grpc.ServiceError) => translateError(error, index),
    };
  }

  function translateError(cause: Grpc.ServiceError, index: number): Error {
    const { code, details, metadata } = cause;
    const [failure] = metadata.get(FAILURE_TRAILER_KEY);
    if (failure) return deserializeError(v1.Failure.decode(failure as Buffer));
    if (code === status.UNAUTHENTICATED || code === status.PERMISSION_DENIED) {
      const requirement =
        code === status.UNAUTHENTICATED ? "that the server accepts" : "whose role allows this call";
      return new TokenRejectedError({
        message: details,
        remedy: `Set METAFACTOR_TOKEN to a token ${requirement}.`,
      });
    }
    const reason = details.replace(/\.? Resolution note:.*/s, "").trim();
    const message = `The server at ${addresses[index].target} could not answer (${reason}).`;
    // A server that crashes causes any of these codes, depending on the phase of the call.
    if (![status.UNAVAILABLE, status.CANCELLED, status.INTERNAL].includes(code)) {
      return new MetafactorError("unavailable", [{ message }], { cause });
    }
    if (index === currentIndex) currentIndex = (index + 1) % clients.length;
    return new TransientError(isLocal(addresses[index]) ? undefined : message, { cause });
  }

  return {
    callUnary: (method, request, signal) =>
      new Promise((resolve, reject) => {
        const { client, codec, metadata, translateError } = prepareCall(method);
        const call = client.makeUnaryRequest(...codec, request, metadata, (error, response) => {
          if (error) reject(signal?.aborted ? createCancelledError() : translateError(error));
          else resolve(response!);
        });
        cancelOnAbort(signal, call);
      }),

    async *callServerStream(method, request, signal) {
      const { client, codec, metadata, translateError } = prepareCall(method);
      const call = client.makeServerStreamRequest(...codec, request, metadata);
      cancelOnAbort(signal, call);
      try {
        yield* call;
      } catch (error) {
        throw signal?.aborted ? createCancelledError() : translateError(error as Grpc.ServiceError);
      } finally {
        call.on("error", () => {}).cancel();
      }
    },

    callClientStream: (method, messages, token) =>
      new Promise((resolve, reject) => {
        const { client, codec, metadata, translateError } = prepareCall(method, token);
        const requests = Readable.from(messages, { highWaterMark: 1 });
        const call = client.makeClientStreamRequest(...codec, metadata, (error, response) => {
          requests.destroy();
          if (error) reject(translateError(error));
          else resolve(response!);
        });
        requests.pipe(call as Writable);
        requests.on("error", (error) => {
          reject(error);
          call.cancel();
        });
      }),

    close: () => clients.forEach((client) => client.close()),
  };
}

function cancelOnAbort(signal: AbortSignal | undefined, call: Grpc.ClientUnaryCall): void {
  if (!signal) return;
  const listener = addAbortListener(signal, () => call.cancel());
  call.once("status", () => listener[Symbol.dispose]());
}

function createCancelledError(): MetafactorError {
  return new MetafactorError("cancelled", [{ message: "The caller cancelled the call." }]);
}
