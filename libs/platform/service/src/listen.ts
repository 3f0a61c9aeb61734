import { isIPv6 } from "node:net";
import { promisify } from "node:util";
import type * as Grpc from "@grpc/grpc-js";
import {
  createAuthorizer,
  createHandlers,
  type GrpcHandlerAdapters,
  type TokenRole,
  getToken,
} from "@metafactor/api";
import { descriptors } from "@metafactor/contracts";
import { createInputError, MetafactorError } from "@metafactor/errors";
import type { Logger } from "@metafactor/queue";
import type { ListenerOptions } from "./config";
import { traceCalls } from "./spans";
import type { Tracer } from "./tracer";

export interface GrpcListener {
  port: number;
  setServing: (serving: boolean) => void;
  /** Rejects new calls, and cancels those that are still running after `seconds`. */
  close: (seconds: number) => Promise<void>;
}

export interface GrpcServerDefinition {
  services: Record<string, { path: string; roles: TokenRole[] }>[];
  serve: (server: Grpc.Server, handlers: GrpcHandlerAdapters) => void;
  tracer?: Tracer;
}

/** Logs errors that the client caused at level `debug`, and all others at `warn`. */
export const logFailedCalls = (log: Logger) => (error: unknown, method: string) => {
  const isClientError =
    error instanceof MetafactorError && ["input", "not-found", "cancelled"].includes(error.code);
  log[isClientError ? "debug" : "warn"]({ method, error }, "A call failed");
};

/** Starts a gRPC server with token authorisation, health checks and reflection. */
export async function listenGrpc(
  options: ListenerOptions,
  { services, serve, tracer }: GrpcServerDefinition,
  log: Logger,
): Promise<GrpcListener> {
  const [grpc, { ReflectionService }, { HealthImplementation }] = await Promise.all([
    import("@grpc/grpc-js"),
    import("@grpc/reflection"),
    import("grpc-health-check"),
  ]);
  const { host, tokens, tls } = options;
  const methods = services.flatMap((service) => Object.values(service));
  const checkAccess = createAuthorizer(tokens, methods);

  const authorize: Grpc.ServerInterceptor = ({ path }, call) =>
    new grpc.ServerInterceptingCall(call, {
      start: (next) =>
        next({
          onReceiveMetadata(metadata, accept) {
            const denial = checkAccess(path, getToken(metadata));
            if (!denial) return accept(metadata);
            log.warn({ method: path, peer: call.getPeer() }, "A call was refused");
            call.sendStatus({ code: grpc.status[denial.code], details: denial.details });
          },
        }),
    });

  const server = new grpc.Server({
    interceptors: tracer ? [authorize, traceCalls(tracer, grpc)] : [authorize],
    "grpc.enable_channelz": 0,
    "grpc.max_receive_message_length": 16 * 1024 * 1024,
    "grpc.max_concurrent_streams": 1000,
    // Keepalive detects an unreachable client, whose call would otherwise hold its resources forever.
    "grpc.keepalive_time_ms": 60_000,
    "grpc.keepalive_timeout_ms": 60_000,
    "grpc-node.flow_control_window": 1024 * 1024,
  });
  serve(server, await createHandlers(logFailedCalls(log)));

  const serviceNames = [...new Set(methods.map(({ path }) => path.split("/")[1]))];
  const fileDescriptorProtos = descriptors.map((file) => Buffer.from(file, "base64"));
  // `ReflectionService` takes a package definition, but reads only its `fileDescriptorProtos`.
  const format = "Protocol Buffer 3 EnumDescriptorProto";
  const definitions = {
    metafactor: { format, type: {}, fileDescriptorProtos },
  } as const;
  const reflectedServices = [...serviceNames, "grpc.health.v1.Health"];
  new ReflectionService(definitions, { services: reflectedServices }).addToServer(server);

  const health = new HealthImplementation();
  health.addToServer(server);
  const setServing = (serving: boolean) => {
    for (const name of ["", ...serviceNames])
      health.setStatus(name, serving ? "SERVING" : "NOT_SERVING");
  };
  setServing(true);

  const address = `${isIPv6(host) ? `[${host}]` : host}:${options.port}`;
  let port;
  try {
    const keyPair = tls && {
      cert_chain: Buffer.from(tls.certificate),
      private_key: Buffer.from(tls.key),
    };
    const { ServerCredentials } = grpc;
    const credentials = keyPair
      ? ServerCredentials.createSsl(null, [keyPair])
      : ServerCredentials.createInsecure();
    port = await promisify(server.bindAsync.bind(server))(address, credentials);
  } catch (error) {
    throw createInputError({
      message: `The service cannot listen on ${address} (${(error as Error).message}).`,
      remedy: "Stop the process that uses the port or set another port, and check any certificate.",
    });
  }
  log.info({ host, port, tls: Boolean(tls) }, "Listening");

  return {
    port,
    setServing,
    async close(seconds) {
      setServing(false);
      await new Promise((resolve) => {
        server.tryShutdown(resolve);
        setTimeout(resolve, seconds * 1000).unref();
      });
      server.forceShutdown();
    },
  };
}
