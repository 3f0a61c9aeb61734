import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { IDLE_TIMEOUT_MS } from "@metafactor/api";
import { createApp, type HttpAppOptions } from "./app";

export interface HttpAddress {
  host: string;
  /** 0 selects an ephemeral port. */
  port: number;
  tls?: { certificate: string; key: string };
}

export interface HttpListener {
  port: number;
  /** Stops accepting requests, and closes the connections that are still open after `seconds`. */
  close: (seconds: number) => Promise<void>;
}

/** Starts the HTTP server. Throws the system error if it cannot bind the address. */
export async function listenHttp(
  { host, port, tls }: HttpAddress,
  options: HttpAppOptions,
): Promise<HttpListener> {
  const handle = getRequestListener(createApp(options).fetch, {
    overrideGlobalObjects: false,
    autoCleanupIncoming: false,
  });
  const server = tls ? createTlsServer({ cert: tls.certificate, key: tls.key }) : createServer();
  // Exceeds the usual 60 s idle timeout of proxies, which would otherwise reuse a closed
  // connection.
  server.keepAliveTimeout = 65_000;
  server.on("request", (request: IncomingMessage, response: ServerResponse) => {
    // Closes a download that the client does not read. A client that waits for a run has no
    // buffered output, and is not affected.
    response.setTimeout(IDLE_TIMEOUT_MS, () => {
      if (response.writableLength > 0) response.destroy();
    });
    // Drains a rejected body, since many clients do not read the response until they have sent it.
    void handle(request, response).finally(() => request.resume());
  });
  await once(server.listen(port, host), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    async close(seconds) {
      const closeTimer = setTimeout(() => server.closeAllConnections(), seconds * 1000);
      await once(server.close(), "close");
      clearTimeout(closeTimer);
    },
  };
}
