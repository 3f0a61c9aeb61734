import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { reserveFreePorts, startNats } from "@metafactor/stack";
import { connect } from "nats";
import { describe, test, vi } from "vitest";
import { isProgramMissing } from "../../../../tools/test/programs";
import { createDispatcher } from "./dispatcher";
import { createNatsQueue } from "./nats-queue";
import { startWorker } from "./worker";

const STREAM = "metafactor-tasks";
const SILENCE_SECONDS = 3;
const waitUntil = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 20 });

/** A dispatcher on a real NATS server, with a store in which every task is pending. */
async function createFixture(onTestFinished) {
  const directory = mkdtempSync(join(tmpdir(), "dispatcher-test-"));
  const [port] = await reserveFreePorts(1);
  const serverOptions = { directory: join(directory, "nats"), port, secret: "secret" };
  const messageDirectory = join(directory, "nats/jetstream/$G/streams", STREAM, "msgs");
  const clientOptions = { servers: [`127.0.0.1:${port}`], token: "secret" };
  const log = { info() {}, warn() {}, error() {} };
  let server = await startNats(serverOptions);
  await server.ready;
  const queue = await createNatsQueue(clientOptions, log);
  const connection = await connect({ ...clientOptions, reconnectTimeWait: 100 });
  const manager = await connection.jetstreamManager();
  const store = {
    findTasks: vi.fn(async (ids) => ids.map((id) => ({ id, attempt: 1 }))),
    beginTasks: async (messages) => messages.map((message) => ({ ...message, starts: 1 })),
    areTasksNeeded: async (messages) => messages.map(() => true),
    completeTasks: async () => {},
    requeueTask: async () => {},
  };
  const { bus, coordinator } = createDispatcher({
    queue,
    store,
    getQueueName: () => "q",
    maxStarts: 5,
    log,
  });
  const [startedIds, completedIds, workers] = [[], [], []];
  const longTask = Promise.withResolvers();
  onTestFinished(async () => {
    longTask.resolve();
    await Promise.all([bus.close(), ...workers.map((worker) => worker.drain(0))]);
    await Promise.all([queue.close(), connection.close()]);
    await server.stop("SIGKILL");
    rmSync(directory, { recursive: true });
  });

  async function restartServer(signal, whileStopped) {
    await server.stop(signal);
    whileStopped?.();
    server = await startNats(serverOptions);
    await server.ready;
    const isFulfilled = (request) => request.then(() => true).catch(() => false);
    await waitUntil(() => isFulfilled(queue.ping()));
    await waitUntil(() => isFulfilled(manager.streams.info(STREAM)));
  }
  const getStreamState = async () => (await manager.streams.info(STREAM)).state;

  return {
    queue,
    startedIds,
    completedIds,
    getStreamState,
    finishLongTask: longTask.resolve,
    enqueue: (id) => queue.enqueue("q", { id, attempt: 1, runId: "cancelled" }),
    dispatch: (id) =>
      void bus
        .dispatch({ id, attempt: 1, service: "factor" }, new AbortController().signal, "run")
        .then(() => completedIds.push(id)),
    /** The task `long` runs until `finishLongTask` is called. */
    addWorker(slots) {
      async function execute({ id }) {
        startedIds.push(id);
        if (id === "long") await longTask.promise;
        return { id, attempt: 1, seconds: 0, blobs: [], outputJson: "1" };
      }
      const options = { queue, queueName: "q", coordinator, execute, slots, log };
      workers.push(startWorker({ ...options, silenceSeconds: SILENCE_SECONDS }));
    },
    async waitForReconciliations(count) {
      const expectedCount = store.findTasks.mock.calls.length + count;
      await waitUntil(() => store.findTasks.mock.calls.length > expectedCount);
    },
    /**
     * Returns a function that kills the server and restores the stream's present messages, but not
     * its consumer. A crash does the same when the stream's last writes were not flushed.
     */
    async snapshotMessages() {
      const snapshot = join(directory, "snapshot");
      await restartServer("SIGTERM", () => cpSync(messageDirectory, snapshot, { recursive: true }));
      return async () => {
        await restartServer("SIGTERM");
        await restartServer("SIGKILL", () => {
          rmSync(messageDirectory, { recursive: true });
          cpSync(snapshot, messageDirectory, { recursive: true });
        });
      };
    },
    async acknowledgeNext() {
      const { messages } = await getStreamState();
      (await queue.dequeue("q", SILENCE_SECONDS)).acknowledge();
      await waitUntil(async () => (await getStreamState()).messages < messages);
    },
  };
}

describe.skipIf(isProgramMissing("nats-server")).concurrent("a dispatcher", () => {
  test("dispatches a task whose acknowledged message NATS has restored", async (context) => {
    const fixture = await createFixture(context.onTestFinished);
    await fixture.enqueue("a");
    const restoreMessages = await fixture.snapshotMessages();
    await fixture.acknowledgeNext();
    await restoreMessages();

    fixture.addWorker(1);
    fixture.dispatch("a");
    await waitUntil(() => fixture.completedIds.length > 0);
    context.expect(fixture.startedIds).toEqual(["a"]);
  });

  test("dispatches it while an earlier message is still unacknowledged", async (context) => {
    const fixture = await createFixture(context.onTestFinished);
    for (const id of ["long", "a"]) await fixture.enqueue(id);
    const restoreMessages = await fixture.snapshotMessages();
    await fixture.queue.dequeue("q", SILENCE_SECONDS);
    await fixture.acknowledgeNext();
    await restoreMessages();

    fixture.addWorker(2);
    for (const id of ["long", "a"]) fixture.dispatch(id);
    await waitUntil(() => fixture.completedIds.length > 0);
    context.expect(fixture.completedIds).toEqual(["a"]);
  });

  test("dispatches a task when the consumer is far ahead of the stream", async (context) => {
    const fixture = await createFixture(context.onTestFinished);
    await fixture.enqueue("first");
    await fixture.acknowledgeNext();
    const restoreMessages = await fixture.snapshotMessages();
    for (let index = 0; index < 100; index++) {
      await fixture.enqueue(`lost-${index}`);
      await fixture.acknowledgeNext();
    }
    await restoreMessages();

    fixture.addWorker(1);
    fixture.dispatch("a");
    await waitUntil(() => fixture.completedIds.length > 0);
    context.expect(fixture.startedIds).toEqual(["a"]);
  });

  test("publishes each task once while workers are absent, busy or idle", async (context) => {
    const { expect, onTestFinished } = context;
    const fixture = await createFixture(onTestFinished);
    for (const id of ["long", "a"]) fixture.dispatch(id);
    await fixture.waitForReconciliations(1);
    expect(await fixture.getStreamState()).toMatchObject({ messages: 2, last_seq: 2 });

    fixture.addWorker(1);
    await fixture.waitForReconciliations(6);
    expect(await fixture.getStreamState()).toMatchObject({ messages: 2, last_seq: 2 });

    fixture.addWorker(1);
    await fixture.waitForReconciliations(6);
    expect(await fixture.getStreamState()).toMatchObject({ messages: 1, first_seq: 1 });
    fixture.finishLongTask();
    await waitUntil(() => fixture.completedIds.length === 2);
    expect(fixture.startedIds).toEqual(["long", "a"]);
  });
});
