import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { request as requestHttp } from "node:http";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import {
  apiService,
  openChannel,
  parseAddresses,
  projectionService,
  serveApi,
} from "@metafactor/api";
import { createFileBlobStore } from "@metafactor/blobs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { listenWithHttp } from "./listen-with-http";
import { forwardScoring, serveScoring } from "./scoring";

const HASH = "0".repeat(64);
const IDLE_TIMEOUT_MS = 300_000;
const SCORE_REQUEST = { scorer: "s", sample: { values: [1] } };
const waitUntil = (condition) => vi.waitUntil(condition, { timeout: 30_000, interval: 5 });

/** gRPC and HTTP listeners, with a client for each. */
async function startServer(serve) {
  const server = await listenWithHttp(
    { host: "127.0.0.1", port: 0, httpPort: 0, tokens: { read: [], write: [], worker: [] } },
    { services: [apiService, projectionService], serve, explorer: pathToFileURL(tmpdir()) },
    { debug() {}, info() {}, warn() {} },
  );
  const channel = await openChannel({ addresses: parseAddresses(`127.0.0.1:${server.port}`) });
  onTestFinished(() => (channel.close(), server.close(0)));
  const post = (method, type) =>
    requestHttp(`http://127.0.0.1:${server.httpPort}/api/v1/${method}`, {
      method: "POST",
      headers: { "content-type": type },
    });
  return { channel, post };
}

async function* stallAfter(message) {
  yield message;
  await new Promise(() => {});
}

/** Each sends one message, and resolves to the text of the response or the error. */
const scoreClients = {
  gRPC: ({ channel }, message, stall) =>
    channel
      .callClientStream(projectionService.score, stall ? stallAfter(message) : [message])
      .then(JSON.stringify, String),
  async HTTP({ post }, message, stall) {
    const request = post("Score", "application/x-ndjson");
    request[stall ? "write" : "end"](`${JSON.stringify(message)}\n`);
    return once(request, "response").then(
      async ([response]) => (await response.toArray()).join(""),
      String,
    );
  },
};

describe.each([
  ["gRPC", "directly"],
  ["HTTP", "directly"],
  ["gRPC", "through a gateway"],
  ["HTTP", "through a gateway"],
])("scoring over %s, %s", (protocol, route) => {
  async function startScoring(limits) {
    const pool = { call: vi.fn(async () => ({ scored: { risk: [7] } })) };
    let messageCount = 0;
    let answeredCount = 0;
    async function* countMessages(messages) {
      for await (const message of messages) yield (messageCount++, message);
    }
    const projection = await startServer((server, { wrapClientStream }) => {
      const counting = (answer) =>
        wrapClientStream((messages) =>
          answer(countMessages(messages)).finally(() => answeredCount++),
        );
      serveScoring(server, { wrapClientStream: counting }, pool, pool, limits);
    });
    const server =
      route === "directly"
        ? projection
        : await startServer((...target) => forwardScoring(...target, projection.channel));
    const answers = [];
    return {
      pool,
      answers,
      score: (message = SCORE_REQUEST) => scoreClients[protocol](server, message, false),
      async stall(message = SCORE_REQUEST) {
        const index = answers.push(undefined) - 1;
        void scoreClients[protocol](server, message, true).then((text) => (answers[index] = text));
        await waitUntil(() => messageCount > index || answeredCount > index);
      },
    };
  }

  test("responds while eight clients are stalled", async () => {
    const { score, stall } = await startScoring();
    for (let index = 0; index < 8; index++) await stall();
    expect(await score()).toContain('"risk":[7]');
  });

  test.each([
    [{ maxBufferedBytes: 1024 ** 2, maxIncompleteRequests: 9 }, "1 MiB of buffered requests"],
    [{ maxBufferedBytes: 1024 ** 3, maxIncompleteRequests: 2 }, "2 incomplete requests"],
  ])("drops the longest idle request over the limits %j", async (limits, limitText) => {
    const { score, stall, answers } = await startScoring(limits);
    const message = { ...SCORE_REQUEST, scorer: "s".repeat(400_000) };
    await stall(message);
    await stall(message);
    expect(await score(message)).toContain('"risk":[7]');
    await waitUntil(() => answers[0]);
    expect(await score(message)).toContain('"risk":[7]');
    expect(answers).toEqual([expect.stringContaining(`limit of ${limitText}`), undefined]);
  });

  test("rejects a ninth complete request", async () => {
    const { score, pool } = await startScoring();
    const { promise, resolve } = Promise.withResolvers();
    pool.call.mockReturnValue(promise);
    const running = Array.from({ length: 8 }, () => score());
    await waitUntil(() => pool.call.mock.calls.length === 8);
    expect(await score()).toContain("limit of 8 calls");
    resolve({ scored: { risk: [7] } });
    for (const text of await Promise.all(running)) expect(text).toContain('"risk":[7]');
  });
});

describe("the idle timeout", () => {
  /** Returns a function that fires the idle timers. Faking every timer would end the connection. */
  function captureIdleTimers() {
    const [set, clear] = ["setTimeout", "clearTimeout"].map((name) => vi.spyOn(globalThis, name));
    onTestFinished(() => void vi.restoreAllMocks());
    return () => {
      const cleared = new Set(clear.mock.calls.flat());
      for (const [index, [callback, delay]] of set.mock.calls.entries()) {
        if (delay === IDLE_TIMEOUT_MS && !cleared.has(set.mock.results[index].value)) callback();
      }
    };
  }

  /** A server whose one blob never ends. */
  async function startDownloads() {
    const state = { open: false, closed: false };
    async function* read() {
      try {
        for (state.open = true; ; await setImmediate()) yield new Uint8Array(1024 ** 2);
      } finally {
        state.closed = true;
      }
    }
    const api = { blobs: { read }, queries: {} };
    return { state, ...(await startServer((...target) => serveApi(...target, api))) };
  }

  test("ends a stalled upload, and removes its partial file", async () => {
    const directory = mkdtempSync(join(tmpdir(), "upload-test-"));
    onTestFinished(() => rmSync(directory, { recursive: true }));
    const blobs = createFileBlobStore({ directory, scratch: directory, durable: false });
    const { channel } = await startServer((...target) =>
      serveApi(...target, { blobs, queries: {} }),
    );
    const fireIdleTimers = captureIdleTimers();
    let error;
    channel
      .callClientStream(apiService.uploadBlob, stallAfter({ hash: HASH, chunk: Buffer.alloc(9) }))
      .catch((caught) => (error = caught));
    await waitUntil(() => readdirSync(directory).length === 1);
    await waitUntil(() => (fireIdleTimers(), error));
    expect(error.message).toContain("transferred nothing for 300 seconds");
    expect(readdirSync(directory)).toEqual([]);
  });

  test("closes the source of a stalled gRPC download", async () => {
    const { state, channel } = await startDownloads();
    const fireIdleTimers = captureIdleTimers();
    const chunks = channel.callServerStream(apiService.downloadBlob, { hash: HASH });
    await chunks.next();
    await waitUntil(() => (fireIdleTimers(), state.closed));
    await expect(Array.fromAsync(chunks)).rejects.toThrow("transferred nothing for 300 seconds");
  });

  test("closes the source of a stalled HTTP download", async () => {
    const { state, post } = await startDownloads();
    const setTimeout = vi.spyOn(Socket.prototype, "setTimeout");
    onTestFinished(() => setTimeout.mockRestore());
    const request = post("DownloadBlob", "application/json").end(JSON.stringify({ hash: HASH }));
    await once(request, "response");
    const index = setTimeout.mock.calls.findIndex(([delay]) => delay === IDLE_TIMEOUT_MS);
    const socket = setTimeout.mock.contexts[index];
    await waitUntil(() => (socket?.emit("timeout"), state.closed));
    expect(socket.destroyed).toBe(true);
  });
});
