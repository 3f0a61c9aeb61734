import { type GrpcChannel, createGrpcApi } from "@metafactor/api";
import type { TaskQueue } from "@metafactor/queue";
import { createCoordinatorClient } from "./coordinator";
import { watchHealth } from "./health";
import { isInputError, type ServiceContext } from "./lifecycle";

/**
 * A worker becomes ready only after a gateway announces that it dispatches to `queueName`, so an
 * upgrade that leaves the old gateways running is not reported as successful.
 */
export function reportReadiness(
  queue: TaskQueue,
  queueName: string,
  channel: GrpcChannel,
  intervalSeconds: number,
  { operations, stopping, exitMisconfigured }: ServiceContext,
): void {
  let [isQueueInUse, isConnected] = [false, false];
  const updateReadiness = () =>
    (operations.ready = isQueueInUse && isConnected && !stopping.aborted);
  const unsubscribe = queue.subscribe(`offering.${queueName}`, () => {
    isQueueInUse = true;
    unsubscribe();
    updateReadiness();
  });
  const checkHealth = () =>
    Promise.all([
      queue.ping(),
      // With a revoked token the worker would dequeue tasks and requeue every one.
      verifyToken(channel).catch((error: unknown) => {
        if (isInputError(error)) exitMisconfigured(error);
        throw error;
      }),
    ]);
  void watchHealth(checkHealth, intervalSeconds, stopping, (healthy) => {
    isConnected = healthy;
    updateReadiness();
  });
}

const verifyToken = (channel: GrpcChannel) =>
  createCoordinatorClient(channel).isNeeded({ id: "", attempt: 0, runId: "" });

/** Returns the gateway's release. Throws if the token is invalid, before any task is dequeued. */
export async function fetchGatewayVersion(channel: GrpcChannel): Promise<string> {
  await verifyToken(channel);
  return createGrpcApi(channel).version();
}
