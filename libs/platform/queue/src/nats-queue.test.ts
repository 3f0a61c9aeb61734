import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { reserveFreePorts, startNats } from "@metafactor/stack";
import { nkeys } from "nats";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { isProgramMissing } from "../../../../tools/test/programs";
import { createNatsQueue } from "./nats-queue";

/** Creates a JWT for NATS's decentralized authentication. */
function signJwt(issuer, subject, nats) {
  const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
  const claims = {
    iss: issuer.getPublicKey(),
    sub: subject.getPublicKey(),
    nats: { version: 2, ...nats },
  };
  const text = `${encode({ typ: "JWT", alg: "ed25519-nkey" })}.${encode(claims)}`;
  return `${text}.${Buffer.from(issuer.sign(Buffer.from(text))).toString("base64url")}`;
}

describe.skipIf(isProgramMissing("nats-server"))("a queue, with a credentials file", () => {
  const log = { info() {}, warn() {} };
  let directory, server, servers, queue;

  beforeAll(async () => {
    directory = mkdtempSync(join(tmpdir(), "queue-test-"));
    const [operator, user] = [nkeys.createOperator(), nkeys.createUser()];
    const [system, account] = [nkeys.createAccount(), nkeys.createAccount()];
    const unlimited = { subs: -1, data: -1, payload: -1 };
    const limits = { ...unlimited, conn: -1, disk_storage: -1, streams: -1, consumer: -1 };
    const [port] = await reserveFreePorts(1);
    server = await startNats(
      { directory, port },
      {
        operator: signJwt(operator, operator, { type: "operator" }),
        system_account: system.getPublicKey(),
        resolver: "MEMORY",
        resolver_preload: {
          [system.getPublicKey()]: signJwt(operator, system, { type: "account" }),
          [account.getPublicKey()]: signJwt(operator, account, { type: "account", limits }),
        },
      },
    );
    await server.ready;
    const formatPemBlock = (name, text) =>
      `-----BEGIN ${name}-----\n${text}\n------END ${name}------\n\n`;
    const credentials =
      formatPemBlock("NATS USER JWT", signJwt(account, user, { type: "user", ...unlimited })) +
      formatPemBlock("USER NKEY SEED", Buffer.from(user.getSeed()).toString());
    servers = [`127.0.0.1:${port}`];
    queue = await createNatsQueue({ servers, credentials }, log);
  });
  afterAll(async () => {
    await queue?.close();
    await server?.stop("SIGKILL");
    rmSync(directory, { recursive: true });
  });

  test("rejects a client without credentials", () =>
    expect(createNatsQueue({ servers }, log)).rejects.toThrow(/Authorization/));

  test("deduplicates a message until it is acknowledged", async () => {
    const notice = { id: "a", attempt: 1, runId: "r" };
    expect([await queue.enqueue("q", notice), await queue.enqueue("q", notice)]).toEqual([
      true,
      false,
    ]);
    (await queue.dequeue("q", 60)).requeue();
    const delivery = await queue.dequeue("q", 60);
    expect(delivery).toMatchObject({ notice, count: 2 });
    expect(await queue.enqueue("q", notice)).toBe(false);
    delivery.acknowledge();
    await expect.poll(() => queue.enqueue("q", notice), { timeout: 30_000 }).toBe(true);
  });
});
