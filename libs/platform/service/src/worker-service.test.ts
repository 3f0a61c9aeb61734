import { randomBytes, randomUUID } from "node:crypto";
import { existsSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createGrpcApi, openChannel, parseAddresses } from "@metafactor/api";
import { connect as connectToNats } from "nats";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { generatePostgresMigrationSql } from "../../../../tools/build/migration-diff";
import { startServers, waitUntil } from "../../../../tools/test/deployment";
import { isProgramMissing } from "../../../../tools/test/programs";
import { readLines } from "../../workspace/src/test/app";
import { buildServices } from "./test/app";

describe.skipIf(isProgramMissing("postgres", "nats-server"))("two gateways and a worker", () => {
  const services = buildServices();
  const limits = { MAX_UPLOAD_MIB: 8, MAX_RUNS: 3, MAX_STARTS: 4 };
  let servers, gateways, worker, client, first, second;
  const createPath = () => join(servers.directory, randomUUID());
  const createGatedInput = (count) => ({ count, log: createPath(), gate: createPath() });
  const waitForStarts = (input, count) => waitUntil(() => readLines(input.log).length >= count);
  const openGate = ({ gate }) => writeFileSync(gate, "");
  const startWorker = async (settings) =>
    (worker = await servers.startWorker("factor", { SILENCE_SECONDS: 2, ...settings }));
  async function submit(workflow, input, api = first) {
    const runId = randomUUID();
    await api.submit({ runId, workflow, input });
    return runId;
  }

  beforeAll(async () => {
    servers = await startServers(services);
    // The gateways start concurrently, on an empty database, and after the worker.
    [, ...gateways] = await Promise.all([
      startWorker({ DRAIN_SECONDS: 1 }),
      ...[0, 1].map((index) => servers.startGateway(index, limits)),
    ]);
    client = await servers.connect();
    const connect = (address) =>
      openChannel({ addresses: parseAddresses(address), token: servers.tokens.write });
    [first, second] = (await Promise.all(servers.addresses.map(connect))).map(createGrpcApi);
  });
  afterAll(() => servers?.stop());

  test("have migrated Postgres once, to the schema", async () => {
    const names = readdirSync("libs/platform/store/prisma/migrations");
    const applied = await servers.query("SELECT name FROM migration ORDER BY name");
    expect(applied.map(({ name }) => name)).toEqual(names);
    expect(await generatePostgresMigrationSql(servers.databaseUrl)).toBe("");
    await servers.query("ALTER TABLE run ADD COLUMN drift int");
    expect(await generatePostgresMigrationSql(servers.databaseUrl)).toMatch(/DROP COLUMN "drift"/);
    await servers.query("ALTER TABLE run DROP COLUMN drift");
  });

  test("upload and download a file, and reject one over the size limit", async () => {
    const bytes = randomBytes(6_000_000);
    const { result } = await client.runWorkflow("reverse", { file: await client.save(bytes) });
    expect(bytes.reverse().equals(await client.load(result))).toBe(true);
    await expect(client.save(randomBytes(20_000_000))).rejects.toMatchObject({
      code: "input",
      message: expect.stringMatching(/limit of 8 MiB/),
    });
    expect(readdirSync(join(servers.directory, "matrices/scratch"))).toEqual([]);
  });

  test("propagate an input error with all of its problems", async () => {
    const error = await client.runWorkflow("misbehave", { how: "input" }).catch((error) => error);
    expect([error.code, error.problems.length]).toEqual(["input", 2000]);
  });

  test("report a run's progress and backlog from the gateway that does not hold its lease", async () => {
    const input = { ...createGatedInput(5), gateFrom: 3 };
    const runId = await submit("total", input, second);
    for await (const { stages } of first.watch(runId)) if (stages[0]?.finished === 3) break;
    expect(await first.backlog()).toEqual({ factor: 2 });
    await waitUntil(async () => (await first.listRuns({ runId }))[0].progress?.computed === 3);
    openGate(input);
    expect(await first.result(runId)).toMatchObject({ total: 10 });
    expect(await second.backlog()).toEqual({});
  });

  test("do not redeliver a long task while it sends heartbeats", async () => {
    const { port, secret } = servers.natsOptions;
    const nats = await connectToNats({ servers: `127.0.0.1:${port}`, token: secret });
    onTestFinished(() => nats.close());
    const input = createGatedInput(1);
    const runId = await submit("total", input);
    await waitForStarts(input, 1);
    // Ten heartbeats span twice SILENCE_SECONDS.
    const heartbeats = [];
    for await (const message of nats.subscribe("$JS.ACK.>", { max: 10 }))
      heartbeats.push(message.string());
    expect(heartbeats).toEqual(Array(10).fill("+WPI"));
    openGate(input);
    await first.result(runId);
    expect(readLines(input.log)).toHaveLength(1);
  });

  test("schedule a small run fairly while a large one is queued", async () => {
    const large = await submit("sleeps", { count: 500, milliseconds: 100 });
    await waitUntil(async () => (await first.listRuns({ runId: large }))[0].progress?.computed > 0);
    const small = await submit("sleeps", { count: 4, milliseconds: 1 }, second);
    await second.result(small);
    await first.cancel(large);
    const order = worker.logs.filter(({ msg }) => msg === "Task begun").map(({ runId }) => runId);
    expect(order.lastIndexOf(small) - order.indexOf(small)).toBeLessThan(12);
    expect(order.filter((id) => id === large).length).toBeLessThan(100);
  });

  test("stop a cancelled run's task, and start none of its queued tasks", async () => {
    const input = createGatedInput(10);
    const runId = await submit("total", input);
    await waitForStarts(input, 1);
    await second.cancel(runId);
    await expect(first.result(runId)).rejects.toMatchObject({ code: "cancelled" });
    // The gate file does not exist yet, so this finishes only if the single thread was released.
    await client.runWorkflow("total", { count: 3, log: createPath() });
    expect(readLines(input.log)).toHaveLength(1);
    const startedTasksSql =
      "SELECT FROM task JOIN run_task ON task_id = id WHERE run_id = $1 AND starts > 0";
    expect(await servers.query(startedTasksSql, runId)).toEqual([]);

    openGate(input);
    expect((await client.runWorkflow("total", input)).result.total).toBe(45);
  });

  test("reject runs over the limit, and a duplicate run id with a different input", async () => {
    const input = createGatedInput(1);
    const submissions = await Promise.allSettled([1, 2, 3, 4, 5].map(() => submit("total", input)));
    const ids = submissions.flatMap(({ value }) => value ?? []);
    expect(ids).toHaveLength(3);
    expect(submissions.find(({ reason }) => reason).reason.message).toMatch(/limit of 3 runs/);
    for (const api of [first, second]) {
      await api.submit({ runId: ids[0], workflow: "total", input });
      const other = api.submit({ runId: ids[0], workflow: "total", input: createGatedInput(2) });
      await expect(other).rejects.toThrow(/with a different input/);
    }
    openGate(input);
    await Promise.all(ids.map((id) => second.result(id)));
    expect(readLines(input.log)).toHaveLength(1);
  });

  test("recompute a blob that is lost during the run, but not a lost upload", async () => {
    const input = { ...createGatedInput(3), gateFrom: 2 };
    const runId = await submit("total", input);
    await waitForStarts(input, 3);
    const saved =
      "SELECT unnest(blobs) AS hash FROM task JOIN run_task ON task_id = id WHERE run_id = $1";
    for (const { hash } of await servers.query(saved, runId)) rmSync(servers.blobPath(hash));
    openGate(input);
    expect(await first.result(runId)).toMatchObject({ total: 3 });

    const file = { blob: "0".repeat(64) };
    await expect(client.runWorkflow("reverse", { file })).rejects.toThrow(/is missing/);
  });

  test("delete an unreferenced blob only when it is a day old", async () => {
    const [old, recent, used] = await Promise.all([1, 2, 3].map(() => client.save(randomBytes(9))));
    const { result } = await client.runWorkflow("reverse", { file: used });
    for (const { blob } of [old, used, result]) utimesSync(servers.blobPath(blob), 0, 0);
    expect(await first.deleteUnused()).toMatchObject({ blobs: 1 });
    const present = [old, recent, used, result].map(({ blob }) =>
      existsSync(servers.blobPath(blob)),
    );
    expect(present).toEqual([false, true, true, true]);
  });

  test("resume a run immediately when its gateway shuts down", async () => {
    const input = createGatedInput(2);
    const runId = await submit("total", input, second);
    await waitForStarts(input, 1);
    await gateways[1].stop();
    expect(gateways[1].child.exitCode).toBe(0);
    const leaseSql =
      "SELECT FROM run WHERE id = $1 AND lease_owner = $2 AND lease_expires_at > now()";
    const { owner } = gateways[1].logs.find(({ owner }) => owner);
    expect(await servers.query(leaseSql, runId, owner)).toEqual([]);
    openGate(input);
    expect(await first.result(runId)).toMatchObject({ total: 1 });
    expect(readLines(input.log)).toHaveLength(2);
  });

  test("on SIGTERM, a worker requeues a slow task without counting a start, and finishes a fast one", async () => {
    const input = createGatedInput(1);
    const runId = await submit("total", input);
    await waitForStarts(input, 1);
    await worker.stop();
    expect([worker.child.exitCode, worker.logs.at(-1).msg]).toEqual([0, "Task requeued"]);
    const starts = "SELECT starts FROM task JOIN run_task ON task_id = id WHERE run_id = $1";
    expect(await servers.query(starts, runId)).toEqual([{ starts: 0 }]);

    await startWorker({ DRAIN_SECONDS: 60 });
    await waitForStarts(input, 2);
    const stopping = worker.stop();
    await waitUntil(() => worker.logs.some(({ msg }) => msg === "Stopping"));
    openGate(input);
    await stopping;
    expect([worker.child.exitCode, worker.logs.at(-1).msg]).toEqual([0, "Task finished"]);

    await startWorker();
    expect(await first.result(runId)).toMatchObject({ total: 0 });
    expect(readLines(input.log)).toHaveLength(2);
  });

  test("fail a task that repeatedly crashes its worker, but not a concurrent task", async () => {
    await worker.stop("SIGKILL");
    const sleepingRunId = await submit("sleeps", { count: 1, milliseconds: 2000 });
    const crashingRunId = await submit("kill", {});
    let isSettled = false;
    const outcomes = Promise.allSettled([first.result(sleepingRunId), first.result(crashingRunId)]);
    void outcomes.then(() => (isSettled = true));
    // A worker may be killed before it logs "Ready", so this does not wait for that message.
    const settings = { ...servers.workerSettings, SILENCE_SECONDS: 1, THREADS: 2 };
    while (!isSettled)
      await Promise.race([outcomes, (worker = servers.spawn("factor", settings)).ended]);
    const [sleepOutcome, failed] = await outcomes;
    expect(sleepOutcome).toEqual({ status: "fulfilled", value: [true] });
    expect(failed.reason.message).toMatch(/task kill was begun 4 times.*died each time.*Memory/);
  });

  test("log only JSON, without secrets or error messages", async () => {
    const cell = "patient-4711";
    const error = await client.runWorkflow("quote", { name: cell, cell }).catch((error) => error);
    expect(error.message).toContain(cell);
    const failed = await waitUntil(() => worker.logs.find(({ msg }) => msg === "Task failed"));
    expect(failed).toMatchObject({
      runId: expect.stringMatching(/^[\w-]{36}$/),
      taskId: expect.stringMatching(/^\w{64}$/),
      error: {
        code: "internal",
        frames: expect.arrayContaining([expect.stringMatching(/\.js:\d+/)]),
      },
    });
    expect(servers.logs).toHaveLength(servers.lines.length);
    const secrets = [new URL(servers.databaseUrl).password, servers.natsOptions.secret];
    for (const text of [cell, "Not a number", ...secrets, ...Object.values(servers.tokens)]) {
      expect(servers.lines.join()).not.toContain(text);
    }
  });
});
