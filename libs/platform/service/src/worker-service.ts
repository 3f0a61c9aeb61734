import { availableParallelism } from "node:os";
import { isMainThread, workerData } from "node:worker_threads";
import {
  type ChannelOptions,
  DEFAULT_GRPC_PORT,
  createGrpcApi,
  openChannel,
  projectionService,
} from "@metafactor/api";
import {
  type TaskCompletion,
  createExecutor,
  type TaskEnvelope,
  createThreadPool,
} from "@metafactor/bus";
import { deriveQueueName, startWorker } from "@metafactor/queue";
import type { AnyTask, ServiceName } from "@metafactor/task";
import * as config from "./config";
import { connectToNats, waitForDependency } from "./connect";
import { createCoordinatorClient } from "./coordinator";
import { runService, type ServiceContext } from "./lifecycle";
import { listenGrpc } from "./listen";
import { createScorer, type ScoringHandler, DEFAULT_SCORING_PORT, serveScoring } from "./scoring";
import { traceDeliveries } from "./spans";
import { getTraceparent } from "./tracer";
import { fetchGatewayVersion, reportReadiness } from "./worker-readiness";

export interface WorkerDefinition {
  service: ServiceName;
  version: string;
  /** Tasks whose `service` differs are ignored. */
  tasks: readonly AnyTask[];
  /** The URL of the calling module, which each thread loads. It must default-export the result. */
  entry: string;
  /** If set, the worker also serves `ProjectionService`. */
  score?: ScoringHandler;
}

type ThreadData = { gateway: ChannelOptions; cacheBytes: number } | "scoring";

interface Job {
  envelope: TaskEnvelope;
  traceparent?: string;
}

const SETTINGS_SHAPE = {
  GATEWAY: config.textSchema.default(`127.0.0.1:${DEFAULT_GRPC_PORT}`),
  THREADS: config.createCountSchema(availableParallelism()),
  CACHE_MIB: config.createCountSchema(160),
  SILENCE_SECONDS: config.createSecondsSchema(15),
  DRAIN_SECONDS: config.createSecondsSchema(20),
};

/** Runs a worker, configured by environment variables. On a thread, returns the thread's handler. */
export async function runWorkerService(definition: WorkerDefinition): Promise<unknown> {
  const { service, version, tasks, score } = definition;
  if (isMainThread)
    return runService(service, version, (context) => startWorkerProcess(definition, context));

  const data = workerData as ThreadData;
  if (data === "scoring") return createScorer(score!);
  const serviceTasks = tasks.filter((task) => task.service === service);
  // A thread runs one task at a time.
  let currentJob: Job;
  const channel = await openChannel(data.gateway, () => currentJob.traceparent);
  const execute = createExecutor(serviceTasks, createGrpcApi(channel).blobs, data.cacheBytes);
  return (job: Job) => execute((currentJob = job).envelope);
}

async function startWorkerProcess(definition: WorkerDefinition, context: ServiceContext) {
  const { service, version, tasks, entry, score } = definition;
  const { log, operations, tracer } = context;
  const listenerSettings = score && config.readListenerOptions(DEFAULT_SCORING_PORT, process.env);
  const settings = config.readSettings(SETTINGS_SHAPE, process.env);
  const nats = config.readNatsOptions(process.env);
  const gateway = config.readClientOptions(settings.GATEWAY, process.env);
  const createPool = (count: number, data: ThreadData) =>
    createThreadPool(new URL(entry), count, data);
  const pool = createPool(settings.THREADS, {
    gateway,
    cacheBytes: settings.CACHE_MIB * 1024 * 1024,
  });
  const scoringPool = createPool(settings.THREADS, "scoring");
  const singleSamplePool = createPool(1, "scoring");
  await pool.start();

  const channel = await openChannel(gateway, getTraceparent);
  const gatewayVersion = await waitForDependency("a gateway", log, () =>
    fetchGatewayVersion(channel),
  );
  if (gatewayVersion !== version)
    log.warn(
      { gateway: gatewayVersion },
      "The gateway runs another release, so it sends no tasks to this worker",
    );
  const queue = await connectToNats(nats, log);
  const listener =
    listenerSettings &&
    (await listenGrpc(
      listenerSettings,
      {
        services: [projectionService],
        tracer,
        serve: (server, handlers) => serveScoring(server, handlers, scoringPool, singleSamplePool),
      },
      log,
    ));

  const serviceQueueName = deriveQueueName(service, version, tasks);
  log.info({ queue: serviceQueueName, threads: settings.THREADS }, "Consuming tasks");
  const worker = startWorker({
    queue,
    queueName: serviceQueueName,
    coordinator: createCoordinatorClient(channel),
    execute: (envelope, signal) =>
      pool.call<TaskCompletion>({ envelope, traceparent: getTraceparent() } satisfies Job, signal),
    wrapDelivery: tracer && traceDeliveries(tracer, service),
    slots: settings.THREADS,
    silenceSeconds: settings.SILENCE_SECONDS,
    log,
  });
  reportReadiness(queue, serviceQueueName, channel, settings.SILENCE_SECONDS / 3, context);

  const { Gauge } = await import("prom-client");
  new Gauge({
    name: "metafactor_worker_threads",
    help: "Number of a worker's task threads",
    labelNames: ["pool", "state"],
    registers: [operations.metrics],
    collect() {
      this.set({ pool: service, state: "busy" }, worker.countActiveTasks());
      this.set({ pool: service, state: "idle" }, settings.THREADS - worker.countActiveTasks());
    },
  });

  return async () => {
    await Promise.all([
      worker.drain(settings.DRAIN_SECONDS),
      listener?.close(settings.DRAIN_SECONDS),
    ]);
    await Promise.all([queue.close(), pool.close(), scoringPool.close(), singleSamplePool.close()]);
  };
}
