import { createAuthorizer } from "@metafactor/api";
import { createInputError } from "@metafactor/errors";
import { type HttpAppOptions, listenHttp } from "@metafactor/http";
import type { Logger } from "@metafactor/queue";
import type { ListenerOptions } from "./config";
import { listenGrpc, type GrpcListener, logFailedCalls, type GrpcServerDefinition } from "./listen";

export interface DualListenerOptions extends ListenerOptions {
  httpPort: number;
  /** Accepts only loopback names in the `Host` header, which a server without tokens requires. */
  loopbackNames?: boolean;
}

/** Serves the same services over gRPC and HTTP, with the same host, tokens and certificate. */
export async function listenWithHttp(
  options: DualListenerOptions,
  definition: GrpcServerDefinition & Pick<HttpAppOptions, "version" | "explorer" | "blobs">,
  log: Logger,
): Promise<GrpcListener & { httpPort: number }> {
  const { host, httpPort, tls, tokens, loopbackNames } = options;
  const grpc = await listenGrpc(options, definition, log);
  const methods = definition.services.flatMap((service) => Object.values(service));
  const http = await listenHttp(
    { host, port: httpPort, tls },
    {
      ...definition,
      getAuthorizationError: createAuthorizer(tokens, methods),
      anyHost: !loopbackNames,
      onRejected: (method) => log.warn({ method }, "A call was refused"),
      onError: logFailedCalls(log),
    },
  ).catch(async (error: NodeJS.ErrnoException) => {
    await grpc.close(0);
    if (!error.syscall) throw error;
    throw createInputError({
      message: `Port ${httpPort} cannot be used for HTTP (${error.code}).`,
      remedy: "Stop the process that uses the port, or set another port.",
    });
  });
  log.info({ host, port: http.port, tls: Boolean(tls) }, "Serving HTTP");
  return {
    ...grpc,
    httpPort: http.port,
    close: async (seconds) => void (await Promise.all([grpc.close(seconds), http.close(seconds)])),
  };
}
