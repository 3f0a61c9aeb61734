import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setImmediate } from "node:timers/promises";
import { openChannel, parseAddresses, projectionService } from "@metafactor/api";
import { expect, onTestFinished, test, vi } from "vitest";
import { listenGrpc } from "./listen";

async function startScoringServer(score) {
  const log = { debug() {}, info: vi.fn(), warn: vi.fn() };
  const serve = (server, { wrapClientStream }) =>
    server.addService(projectionService, { score: wrapClientStream(score) });
  const listener = await listenGrpc(
    { host: "127.0.0.1", port: 0, tokens: { read: [], write: [], worker: [] } },
    { services: [projectionService], serve },
    log,
  );
  onTestFinished(() => listener.close(0));
  return { log, port: log.info.mock.calls[0][0].port };
}

test("an upload is cancelled when its client becomes unreachable", async () => {
  let state = "not started";
  const { port } = await startScoringServer(async (messages) => {
    try {
      while (!(await messages.next()).done) state = "wrapClientStream";
    } finally {
      state = "ended";
    }
  });
  // A TCP proxy that simulates a partition by dropping all data without closing either socket.
  const sockets = [];
  const proxy = createServer((clientSocket) => {
    const serverSocket = connect(port, "127.0.0.1");
    sockets.push(...[clientSocket, serverSocket].map((socket) => socket.on("error", () => {})));
    clientSocket.pipe(serverSocket).pipe(clientSocket);
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const addresses = parseAddresses(`127.0.0.1:${proxy.address().port}`);
  const channel = await openChannel({ addresses });
  onTestFinished(() => {
    vi.useRealTimers();
    channel.close();
    proxy.close();
    for (const socket of sockets) socket.destroy();
  });

  async function* upload() {
    yield { optionsJson: "{}" };
    await new Promise(() => {});
  }
  channel.callClientStream(projectionService.score, upload()).catch(() => {});
  while (state !== "wrapClientStream") await setImmediate();
  for (const socket of sockets) socket.unpipe().resume();
  vi.advanceTimersByTime(120_000);
  vi.useRealTimers();
  await expect.poll(() => state, { timeout: 30_000 }).toBe("ended");
});
