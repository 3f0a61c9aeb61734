import { v1 } from "@metafactor/contracts";
import type { Consumer, NatsError } from "nats";
import type { Logger, TaskMessage, TaskQueue } from "./queue";

export interface NatsOptions {
  servers: string[];
  token?: string;
  user?: string;
  password?: string;
  /** The content of a `.creds` file. */
  credentials?: string;
  /** PEM certificates and key. If set, the connection requires TLS. */
  tls?: { ca?: string; cert?: string; key?: string };
}

const STREAM_NAME = "metafactor-tasks";
const PULL_TIMEOUT_MS = 2000;
const DAY_MS = 24 * 60 * 60 * 1000;
/** JetStream's error code for a message rejected by the stream's limits. */
const NOT_STORED_CODE = 10077;
/** JetStream's codes for a consumer, message or stream that is not found, or not deleted. */
const NOT_FOUND_CODES = [10014, 10037, 10043, 10057, 10059];

const getSubject = (queue: string, { id, attempt }: TaskMessage) =>
  `metafactor.tasks.${queue}.${id}.${attempt}`;

function ignoreNotFound(error: NatsError): undefined {
  if (!NOT_FOUND_CODES.includes(error.api_error?.err_code ?? 0)) throw error;
}

/**
 * Implements `TaskQueue` on NATS, and is the only importer of the `nats` package. Throws if the first
 * connection fails, and afterwards reconnects indefinitely.
 */
export async function createNatsQueue(options: NatsOptions, log: Logger): Promise<TaskQueue> {
  const nats = await import("nats");
  const { servers, token, user, password, credentials, tls } = options;
  const connection = await nats.connect({
    servers,
    token,
    user,
    pass: password,
    tls,
    authenticator: credentials ? nats.credsAuthenticator(Buffer.from(credentials)) : undefined,
    name: "metafactor",
    noAsyncTraces: true,
    maxReconnectAttempts: -1,
    reconnectTimeWait: 500,
    ignoreAuthErrorAbort: true,
    pingInterval: 10_000,
  });
  const jetstream = connection.jetstream();
  const manager = await connection.jetstreamManager({ checkAPI: false });

  /** Idempotent, so any client that finds the stream missing can create it. */
  const createStream = () =>
    manager.streams.add({
      name: STREAM_NAME,
      subjects: ["metafactor.tasks.>"],
      retention: nats.RetentionPolicy.Workqueue,
      // Each attempt has a unique subject, so the server rejects duplicates of a stored message.
      max_msgs_per_subject: 1,
      discard: nats.DiscardPolicy.New,
      discard_new_per_subject: true,
      // Expires the messages of releases that no longer run. A task that is still needed is
      // republished.
      max_age: nats.nanos(7 * DAY_MS),
    });

  async function createConsumer(queue: string, silenceSeconds: number): Promise<Consumer> {
    await manager.streams.info(STREAM_NAME).catch(createStream);
    await manager.consumers.add(STREAM_NAME, {
      durable_name: queue,
      filter_subject: `metafactor.tasks.${queue}.>`,
      ack_policy: nats.AckPolicy.Explicit,
      ack_wait: nats.nanos(silenceSeconds * 1000),
      max_ack_pending: -1,
      max_waiting: 65_536,
      inactive_threshold: nats.nanos(7 * DAY_MS),
    });
    return jetstream.consumers.get(STREAM_NAME, queue);
  }
  const consumers = new Map<string, Promise<Consumer>>();

  let connected = true;
  void (async () => {
    for await (const { type } of connection.status()) {
      if (type !== nats.Events.Disconnect && type !== nats.Events.Reconnect) continue;
      connected = type === nats.Events.Reconnect;
      if (connected) log.info({}, "NATS is connected again");
      else log.warn({}, "NATS is disconnected");
    }
  })();
  /**
   * Drops a message if the connection is closed. Delivery is not guaranteed on an open one either.
   */
  const sendIfOpen = (send: () => void) => void (connection.isClosed() || send());

  return {
    async enqueue(queue, taskMessage, traceparent) {
      const subject = getSubject(queue, taskMessage);
      const headers = nats.headers();
      if (traceparent) headers.set("traceparent", traceparent);
      const publish = () =>
        jetstream.publish(subject, v1.TaskNotice.encode(taskMessage).finish(), { headers });
      try {
        await publish().catch((error: NatsError) => {
          if (error.api_error || error.code !== (nats.ErrorCode.NoResponders as string))
            throw error;
          return createStream().then(publish);
        });
        return true;
      } catch (error) {
        const apiError = (error as NatsError).api_error;
        if (apiError?.err_code === NOT_STORED_CODE && /per subject/.test(apiError.description))
          return false;
        throw error;
      }
    },

    async dequeue(queue, silenceSeconds) {
      const consumer = consumers.getOrInsertComputed(queue, () =>
        createConsumer(queue, silenceSeconds),
      );
      let message;
      try {
        message = await (await consumer).next({ expires: PULL_TIMEOUT_MS });
        // A deleted consumer also returns no message, so `info` checks that it exists.
        if (!message) return void (await (await consumer).info());
      } catch (error) {
        if (consumers.get(queue) === consumer) consumers.delete(queue);
        throw error;
      }
      const { id, attempt, runId } = v1.TaskNotice.decode(message.data);
      return {
        notice: { id, attempt, runId },
        count: message.info.deliveryCount,
        traceparent: message.headers?.get("traceparent") || undefined,
        heartbeat: () => sendIfOpen(() => message.working()),
        acknowledge: () => sendIfOpen(() => message.ack()),
        requeue: () => sendIfOpen(() => message.nak()),
      };
    },

    async getConsumerState(queue) {
      const info = await manager.consumers.info(STREAM_NAME, queue).catch(ignoreNotFound);
      if (!info) return undefined;
      const acknowledged = info.num_ack_pending > 0 ? info.ack_floor : info.delivered;
      return {
        acknowledgedSequence: acknowledged.stream_seq,
        hasIdleWorker: info.num_waiting > 0,
        silenceSeconds: nats.millis(info.config.ack_wait!) / 1000,
      };
    },

    findSequence: (queue, taskMessage) =>
      manager.streams
        .getMessage(STREAM_NAME, { last_by_subj: getSubject(queue, taskMessage) })
        .then(({ seq }) => seq, ignoreNotFound),

    async deleteMessage(sequence) {
      await manager.streams.deleteMessage(STREAM_NAME, sequence, false).catch(ignoreNotFound);
    },

    async reset() {
      await manager.streams.delete(STREAM_NAME).catch(ignoreNotFound);
    },

    publish: (topic, event) =>
      sendIfOpen(() => connection.publish(`metafactor.events.${topic}`, JSON.stringify(event))),

    subscribe(topic, listener) {
      const subscription = connection.subscribe(`metafactor.events.${topic}`, {
        callback(error, message) {
          try {
            if (error) throw error;
            listener(message.json());
          } catch (error) {
            log.warn({ error }, "An event was ignored");
          }
        },
      });
      return () => subscription.unsubscribe();
    },

    async ping() {
      if (!connected) throw nats.NatsError.errorForCode(nats.ErrorCode.Disconnect);
      await manager.streams.info(STREAM_NAME).catch(createStream);
    },

    async close() {
      // Flushes pending acknowledgements, with a timeout in case the server is unreachable.
      const timer = setTimeout(() => void connection.close(), 1000);
      await Promise.race([connection.flush().catch(() => {}), connection.closed()]);
      clearTimeout(timer);
      await connection.close();
    },
  };
}
