import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createInputError } from "@metafactor/errors";
import type { Logger } from "@metafactor/queue";
import type { Registry } from "prom-client";
import * as config from "./config";

/** The state that a service exposes to probes, Prometheus and an autoscaler. It has no user data. */
export interface OperationsState {
  ready: boolean;
  metrics: Registry;
  /** On a gateway: the number of unfinished tasks of each service. */
  countBacklog?: () => Promise<Record<string, number>>;
}

const SETTINGS_SHAPE = {
  OPERATIONS_HOST: config.textSchema.default("127.0.0.1"),
  OPERATIONS_PORT: config.portSchema.optional(),
};

type HttpResponse = [status: number, body: string, type?: string];

/** Listens only if `OPERATIONS_PORT` is set. It is unauthenticated, since probes send no token. */
export async function startOperationsServer(
  environment: config.Environment,
  log: Logger,
): Promise<OperationsState> {
  const { OPERATIONS_HOST: host, OPERATIONS_PORT: port } = config.readSettings(
    SETTINGS_SHAPE,
    environment,
  );
  const { collectDefaultMetrics, Registry } = await import("prom-client");
  const operations: OperationsState = { ready: false, metrics: new Registry() };
  if (port === undefined) return operations;
  collectDefaultMetrics({ register: operations.metrics });

  async function handleRequest(path: string): Promise<HttpResponse> {
    const { ready, metrics, countBacklog } = operations;
    if (path === "/live") return [200, "live\n"];
    if (path === "/ready") return ready ? [200, "ready\n"] : [503, "not ready\n"];
    if (path === "/metrics") return [200, await metrics.metrics(), metrics.contentType];
    if (path !== "/backlog" || !countBacklog) return [404, "not found\n"];
    return [200, JSON.stringify(await countBacklog()), "application/json"];
  }

  const server = createServer((request, response) => {
    void handleRequest(request.url!.split("?")[0])
      .catch((): HttpResponse => [503, "unavailable\n"])
      .then(([status, body, type = "text/plain"]) =>
        response.writeHead(status, { "content-type": type }).end(body),
      );
  });
  await once(server.listen(port, host), "listening").catch(({ code }: NodeJS.ErrnoException) => {
    throw createInputError({
      message: `The service cannot listen on port ${port} of ${host} (${code}).`,
      remedy: "Check METAFACTOR_OPERATIONS_HOST and METAFACTOR_OPERATIONS_PORT.",
    });
  });
  log.info({ host, port: (server.address() as AddressInfo).port }, "Answering probes");
  return operations;
}
