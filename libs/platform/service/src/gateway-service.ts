import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import {
  analysisService,
  apiService,
  DEFAULT_HTTP_PORT,
  DEFAULT_GRPC_PORT,
  openChannel,
  type RunProgress,
  projectionService,
  queryService,
  serveApi,
  workerService,
} from "@metafactor/api";
import { createDispatcher } from "@metafactor/dispatcher";
import { createGateway, type PeerEvents } from "@metafactor/engine";
import { type TaskQueue, deriveQueueName } from "@metafactor/queue";
import type { Workflow } from "@metafactor/records";
import type { AnyTask } from "@metafactor/task";
import { type AnalysisReader, serveAnalyses } from "./analyses";
import * as config from "./config";
import { connectToNats } from "./connect";
import { connectToPostgres } from "./connect-postgres";
import { serveCoordinator } from "./coordinator";
import { createGatewayMetrics } from "./gateway-metrics";
import { watchHealth } from "./health";
import { runService, type ServiceContext } from "./lifecycle";
import { listenWithHttp } from "./listen-with-http";
import { openBlobStore } from "./blob-store";
import { forwardScoring, DEFAULT_SCORING_PORT } from "./scoring";
import { traceRuns } from "./spans";
import { getTraceparent } from "./tracer";

export interface GatewayDefinition {
  version: string;
  workflows: Record<string, Workflow>;
  /** Every task of every service. The queue names are derived from their versions. */
  tasks: readonly AnyTask[];
  /** The directory of the built explorer. */
  explorer: URL;
  readAnalysis: AnalysisReader;
}

const SETTINGS_SHAPE = {
  HTTP_PORT: config.portSchema.default(DEFAULT_HTTP_PORT),
  DATABASE_URL: config.databaseUrlSchema,
  DATABASE_DIR: config.textSchema.optional(),
  PROJECTION: config.textSchema.default(`127.0.0.1:${DEFAULT_SCORING_PORT}`),
  LEASE_SECONDS: config.createSecondsSchema(15),
  DRAIN_SECONDS: config.createSecondsSchema(20),
  MAX_UPLOAD_MIB: config.createCountSchema(2048),
  MAX_RUNS: config.createCountSchema(200),
  MAX_STARTS: config.createCountSchema(5),
};

const HEALTH_CHECK_INTERVAL_SECONDS = 2;

/** Runs the gateway process, configured by environment variables. */
export function runGatewayService(definition: GatewayDefinition): Promise<void> {
  return runService("gateway", definition.version, (context) => startGateway(definition, context));
}

async function startGateway(definition: GatewayDefinition, context: ServiceContext) {
  const { version, workflows, tasks, explorer, readAnalysis } = definition;
  const { log, operations, tracer, stopping } = context;
  const listenerSettings = config.readListenerOptions(DEFAULT_GRPC_PORT, process.env);
  const settings = config.readSettings(SETTINGS_SHAPE, process.env);
  const nats = config.readNatsOptions(process.env);
  const projection = await openChannel(
    { ...config.readClientOptions(settings.PROJECTION, process.env), token: undefined },
    getTraceparent,
  );
  const blobs = await openBlobStore(process.env, log);
  const store = await connectToPostgres(settings.DATABASE_URL, log, settings.DATABASE_DIR);
  const queue = await connectToNats(nats, log);

  const queues = new Map<string, string>(
    tasks.map(({ service }) => [service, deriveQueueName(service, version, tasks)]),
  );
  const owner = `${hostname()} ${randomUUID()}`;
  log.info({ owner, queues: [...queues.values()] }, "Dispatching tasks");
  const getQueueName = (service: string) =>
    queues.get(service) ?? deriveQueueName(service, version, tasks);
  const metrics = await createGatewayMetrics(operations, tasks, () => store.countBacklog());
  const spans = tracer && traceRuns(tracer);
  const { bus: plainBus, coordinator } = createDispatcher({
    queue,
    store,
    getQueueName,
    log,
    getTraceparent,
    maxStarts: settings.MAX_STARTS,
    onRetry: metrics.onRetry,
  });
  const bus = metrics.instrumentBus(spans?.traceBus(plainBus) ?? plainBus);
  const gateway = createGateway({
    version,
    workflows,
    store,
    bus,
    blobs,
    lease: { owner, seconds: settings.LEASE_SECONDS },
    limits: { uploadBytes: settings.MAX_UPLOAD_MIB * 1024 * 1024, runs: settings.MAX_RUNS },
    peers: createPeers(queue),
    onDeletionError: (error) => log.warn({ error }, "An earlier deletion is incomplete"),
    onRun(runId, event, error) {
      log[error ? "warn" : "info"]({ runId, error }, `Run ${event}`);
      metrics.onRun(event, error);
      spans?.onRun(runId, event, error);
    },
  });

  const listener = await listenWithHttp(
    { ...listenerSettings, httpPort: settings.HTTP_PORT },
    {
      version,
      explorer,
      blobs,
      tracer,
      services: [apiService, queryService, analysisService, workerService, projectionService],
      serve(server, handlers) {
        serveApi(server, handlers, gateway);
        serveAnalyses(server, handlers, gateway, readAnalysis);
        serveCoordinator(server, handlers, coordinator);
        forwardScoring(server, handlers, projection);
      },
    },
    log,
  );

  const checkHealth = () => Promise.all([store.ping(), queue.ping()]);
  void watchHealth(checkHealth, HEALTH_CHECK_INTERVAL_SECONDS, stopping, (healthy) => {
    listener.setServing((operations.ready = healthy));
    if (healthy) for (const name of queues.values()) queue.publish(`offering.${name}`, {});
  });

  return async () => {
    await Promise.all([listener.close(settings.DRAIN_SECONDS), gateway.close()]);
    await bus.close();
    await Promise.all([queue.close(), store.close()]);
  };
}

function createPeers(queue: TaskQueue): PeerEvents {
  return {
    publishProgress: (runId, progress) => queue.publish(`progress.${runId}`, progress),
    onProgress: (runId, listener) => queue.subscribe<RunProgress>(`progress.${runId}`, listener),
  };
}
