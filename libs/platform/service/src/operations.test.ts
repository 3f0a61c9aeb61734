import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { startServers, waitUntil } from "../../../../tools/test/deployment";
import { isProgramMissing } from "../../../../tools/test/programs";
import { readLines } from "../../workspace/src/test/app";
import { buildServices } from "./test/app";

describe.skipIf(isProgramMissing("postgres", "nats-server"))(
  "the services' probes, metrics and traces",
  () => {
    const services = buildServices();
    const cell = "patient-4711";
    const spans = [];
    const collector = createServer(async (request, response) => {
      for (const { resource, scopeSpans } of (await json(request)).resourceSpans) {
        const from = resource.attributes.find(({ key }) => key === "service.name").value
          .stringValue;
        spans.push(...scopeSpans[0].spans.map((span) => ({ ...span, from, path: request.url })));
      }
      response.end("{}");
    });
    let servers, settings, gateway, worker, client, reversed, failed;

    async function fetchEndpoint({ logs }, path) {
      const { port } = await waitUntil(() => logs.find(({ msg }) => msg === "Answering probes"));
      const response = await fetch(`http://127.0.0.1:${port}${path}`);
      return { status: response.status, text: await response.text() };
    }
    const waitForReadyStatus = (program, status) =>
      waitUntil(async () => (await fetchEndpoint(program, "/ready")).status === status);
    const waitForBacklog = (factor) =>
      waitUntil(
        async () => (await fetchEndpoint(gateway, "/backlog")).text === JSON.stringify({ factor }),
      );
    const startWorker = async () => (worker = await servers.startWorker("factor", settings));

    beforeAll(async () => {
      await once(collector.listen(0, "127.0.0.1"), "listening");
      const endpoint = `http://127.0.0.1:${collector.address().port}`;
      settings = { OPERATIONS_PORT: 0, OTEL_EXPORTER_OTLP_ENDPOINT: endpoint };
      servers = await startServers(services);
    });
    afterAll(async () => {
      await servers?.stop();
      collector.close();
    });

    test("are live but not ready while they wait, and exit immediately on SIGTERM", async () => {
      const waitingWorker = servers.spawn("factor", { ...servers.workerSettings, ...settings });
      expect([
        await fetchEndpoint(waitingWorker, "/live"),
        await fetchEndpoint(waitingWorker, "/ready"),
      ]).toMatchObject([{ status: 200 }, { status: 503 }]);
      await waitingWorker.stop();
      expect(waitingWorker.child.exitCode).toBe(0);
    });

    test("reject a misspelled variable", async () => {
      const { ended, child, logs } = servers.spawn("factor", { THRAEDS: 2 });
      await ended;
      expect(child.exitCode).toBe(2);
      expect(logs.at(-1).problem).toMatch(/METAFACTOR_THRAEDS.*mean METAFACTOR_THREADS/s);
    });

    test("report the backlog before any worker has started, and count tasks in progress", async () => {
      gateway = await servers.startGateway(0, settings);
      client = await servers.connect(servers.addresses[0]);
      await waitForReadyStatus(gateway, 200);
      await waitForBacklog(0);
      const input = {
        count: 5,
        log: join(servers.directory, cell),
        gate: join(servers.directory, "gate"),
      };
      const running = client.runWorkflow("total", input);
      await waitForBacklog(5);
      expect((await fetchEndpoint(gateway, "/metrics")).text).toContain(
        'count{pool="factor",kind="step"} 0',
      );

      await startWorker();
      await waitForReadyStatus(worker, 200);
      await waitUntil(() => readLines(input.log).length === 1);
      expect((await fetchEndpoint(worker, "/metrics")).text).toContain(
        '{pool="factor",state="busy"} 1',
      );
      expect((await fetchEndpoint(gateway, "/metrics")).text).toContain(
        'backlog_tasks{pool="factor"} 5',
      );
      await worker.stop("SIGKILL");
      writeFileSync(input.gate, "");
      await startWorker();
      await running;
      await waitForBacklog(0);
    });

    test("count tasks, failures and retries, under names that the dashboard and alerts use", async () => {
      failed = randomUUID();
      await client.withApi((api) =>
        api.submit({ runId: failed, workflow: "quote", input: { name: cell, cell } }),
      );
      await expect(client.withApi((api) => api.result(failed))).rejects.toThrow(cell);
      await expect(client.runWorkflow("misbehave", { how: "input" })).rejects.toThrow();
      const { text } = await fetchEndpoint(gateway, "/metrics");
      expect(text.split("\n")).toEqual(
        expect.arrayContaining([
          'metafactor_tasks_total{pool="factor",outcome="finished"} 6',
          'metafactor_tasks_total{pool="factor",outcome="failed"} 1',
          'metafactor_tasks_total{pool="factor",outcome="refused"} 1',
          'metafactor_task_seconds_count{pool="factor",kind="step"} 5',
          ...["finished", "failed", "refused"].map(
            (end) => `metafactor_runs_total{event="${end}"} 1`,
          ),
        ]),
      );
      expect(text).toMatch(/^metafactor_task_retries_total{pool="factor"} [1-9]/m);
      expect(text).not.toContain(cell);

      const allMetrics = text + (await fetchEndpoint(worker, "/metrics")).text;
      for (const file of ["alerts.yaml", "dashboard.json"]) {
        const content = readFileSync(`infra/chart/files/${file}`, "utf8");
        for (const name of content.match(/\b(metafactor|process|nodejs)_\w+/g)) {
          expect(allMetrics).toMatch(new RegExp(`^${name}[ {]`, "m"));
        }
      }
    });

    test("are not ready while NATS is unavailable", async () => {
      const file = await client.save(randomBytes(9));
      await servers.nats.stop();
      await Promise.all([waitForReadyStatus(gateway, 503), waitForReadyStatus(worker, 503)]);
      await servers.startNats();
      await Promise.all([waitForReadyStatus(gateway, 200), waitForReadyStatus(worker, 200)]);
      reversed = await client.runWorkflow("reverse", { file });
    });

    test("trace a run across NATS and gRPC, under the run's id and with no name or message", async () => {
      await worker.stop();
      await gateway.stop();
      const getTrace = (runId) =>
        spans.filter(({ traceId }) => traceId === runId.replaceAll("-", ""));
      const getSpanPath = (span) => {
        const parent = spans.find(({ spanId }) => spanId === span.parentSpanId);
        return `${parent ? `${getSpanPath(parent)} > ` : ""}${span.from.slice(11)}: ${span.name}`;
      };
      const processing = "gateway: run > gateway: task reverse > factor: process factor";
      expect(getTrace(reversed.runId).map(getSpanPath)).toEqual(
        expect.arrayContaining(
          [
            "WorkerService/BeginTask",
            "ApiService/DownloadBlob",
            "ApiService/UploadBlob",
            "WorkerService/CompleteTask",
          ].map((method) => `${processing} > gateway: metafactor.v1.${method}`),
        ),
      );
      const failures = getTrace(failed).filter(({ status }) => status.message === "internal");
      expect(failures.map(({ name }) => name).sort()).toEqual([
        "process factor",
        "run",
        "task quote",
      ]);
      expect(spans[0].path).toBe("/v1/traces");
      for (const text of [cell, ...Object.values(servers.tokens)]) {
        expect(JSON.stringify(spans)).not.toContain(text);
      }
    });

    test("continue a run through an upgrade in which the old workers stop first", async () => {
      const [oldGateway, oldWorker] = await Promise.all([
        servers.startGateway(1),
        servers.startWorker("factor", { DRAIN_SECONDS: 1 }),
      ]);
      const [log, gate] = ["steps", "upgraded"].map((name) => join(servers.directory, name));
      const running = (await servers.connect()).runWorkflow("total", {
        count: 4,
        log,
        gate,
        gateFrom: 2,
      });
      await waitUntil(() => readLines(log).length === 3);
      await oldWorker.stop();

      onTestFinished(vi.unstubAllEnvs);
      vi.stubEnv("TEST_RELEASE", "2");
      await startWorker();
      expect((await fetchEndpoint(worker, "/ready")).status).toBe(503);
      gateway = await servers.startGateway(0, settings);
      await Promise.all([oldGateway.stop(), waitForReadyStatus(worker, 200), waitForBacklog(2)]);
      writeFileSync(gate, "");
      expect((await running).result.total).toBe(6);
      expect(readLines(log).filter((step) => Number(step) < 2)).toHaveLength(2);
    });

    test("stop a worker whose token is revoked", async () => {
      await gateway.stop();
      await servers.startGateway(0, { WORKER_TOKENS: randomUUID() });
      await worker.ended;
      expect([worker.child.exitCode, worker.logs.at(-1).problem]).toEqual([
        2,
        expect.stringMatching(/does not know this token/),
      ]);
    });
  },
);
