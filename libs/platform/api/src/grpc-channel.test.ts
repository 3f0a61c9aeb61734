import { once } from "node:events";
import { promisify } from "node:util";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { expect, onTestFinished, test, vi } from "vitest";
import { createHandlers, createGrpcApi, openChannel, parseAddresses, serveApi } from "./index";

test("aborting a client's signal cancels its calls on the server", async () => {
  const signals = [];
  const waitForAbort = (signal) => (signals.push(signal), once(signal, "abort"));
  const server = new Server();
  serveApi(server, await createHandlers(), {
    queries: {},
    result: (_, signal) => waitForAbort(signal),
    async *watch(_, signal) {
      yield await waitForAbort(signal);
    },
  });
  const bind = promisify(server.bindAsync.bind(server));
  const port = await bind("127.0.0.1:0", ServerCredentials.createInsecure());
  const channel = await openChannel({ addresses: parseAddresses(`127.0.0.1:${port}`) });
  onTestFinished(() => (channel.close(), server.forceShutdown()));

  const api = createGrpcApi(channel);
  const controller = new AbortController();
  const calls = [api.result("a", controller.signal), api.watch("a", controller.signal).next()];
  await vi.waitUntil(() => signals.length === 2, 60_000);
  controller.abort();
  const cancelled = { reason: { code: "cancelled" } };
  expect(await Promise.allSettled(calls)).toMatchObject([cancelled, cancelled]);
  await vi.waitUntil(() => signals.every(({ aborted }) => aborted), 60_000);
});
