import {
  type ChannelOptions,
  createGrpcApi,
  TransientError,
  openChannel,
  type RetryOptions,
  retryWithBackoff,
  requestScores,
  type ScoringResult,
  type ScoringRequest,
} from "@metafactor/api";
import { MetafactorError } from "@metafactor/errors";
import pRetry from "p-retry";
import { type Workspace, createWorkspaceClient } from "./client";

export interface RemoteWorkspace extends Workspace {
  score: (request: ScoringRequest) => Promise<ScoringResult>;
}

/** Long enough for a deployment to restart. A run continues without its client in any case. */
const RETRY_TIMEOUT_SECONDS = 600;

/**
 * Connects to a deployment. It must be reachable now, and calls during later outages are retried.
 */
export async function openRemoteWorkspace(
  options: ChannelOptions,
  { seconds = RETRY_TIMEOUT_SECONDS, signal, onTransientError }: RetryOptions = {},
): Promise<RemoteWorkspace> {
  const channel = await openChannel(options);
  const api = createGrpcApi(channel);
  try {
    // The channel moves to its next address after each connection error.
    await pRetry(() => api.version(), {
      retries: options.addresses.length - 1,
      minTimeout: 0,
      shouldRetry: ({ error }) => error instanceof TransientError,
    });
  } catch (error) {
    channel.close();
    if (!(error instanceof TransientError)) throw error;
    const remedy = /certificate|altnames/i.test(error.message)
      ? "Use a host name from its certificate. If its certificate authority is private, set METAFACTOR_TLS_CA_FILE."
      : "Check its address, and whether it uses TLS (grpcs://) or not (grpc://).";
    throw new MetafactorError("unavailable", [{ ...error.problems[0], remedy }]);
  }
  const retryOptions = { seconds, signal, onTransientError };
  return {
    ...createWorkspaceClient(
      (callback) => retryWithBackoff(() => callback(api), retryOptions),
      () => Promise.resolve(channel.close()),
    ),
    score: (request) =>
      retryWithBackoff(() => requestScores(channel, request), { seconds: 5, signal }),
  };
}
