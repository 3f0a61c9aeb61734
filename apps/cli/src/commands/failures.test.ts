import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { parse, stringify } from "yaml";
import { startServers, waitUntil } from "../../../../tools/test/deployment";
import { isProgramMissing } from "../../../../tools/test/programs";
import { tinyAnalysisYaml, writeTinyStudies } from "../../../../tools/test/tiny-studies";
import { writeMinimalStudies } from "../test/minimal-studies";
import { distDirectory, expectSameResults, listFiles, createSandbox } from "../test/command";

/**
 * While `hold` has a matching row, finishing a task fails with a serialization error, so its worker
 * retries.
 */
const HOLD_TRIGGER_SQL = `
  CREATE TABLE hold (kind text, task_id text);
  CREATE FUNCTION reject_update() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF EXISTS (SELECT FROM hold WHERE kind = NEW.kind AND coalesce(task_id, NEW.id) = NEW.id) THEN
      RAISE serialization_failure;
    END IF;
    RETURN NEW;
  END $$;
  CREATE TRIGGER hold BEFORE UPDATE ON task FOR EACH ROW
    WHEN (NEW.state = 'finished') EXECUTE FUNCTION reject_update()`;

describe.skipIf(isProgramMissing("postgres", "nats-server", "prlimit"))(
  "the services produce the same bytes as embedded mode",
  () => {
    const { path, start, attempt, succeed } = createSandbox();
    const workers = {};
    let servers, gateways, client, server, logOffset;
    let outputCount = 0;

    const findLogs = (expected, logs = servers.logs.slice(logOffset)) =>
      logs.filter((line) => Object.entries(expected).every(([key, value]) => line[key] === value));
    const searchStartedLog = { msg: "Task begun", kind: "factor.restart" };
    const listBlobs = () => listFiles(join(servers.directory, "matrices/blobs"));
    const getBlobPaths = async (kind) =>
      (await servers.query("SELECT unnest(blobs) AS hash FROM task WHERE kind LIKE $1", kind)).map(
        ({ hash }) => servers.blobPath(hash),
      );

    /**
     * Starts an analysis: `brief` has both workflows, and `tiny` only fits the factor model.
     * `expectEmbeddedResults` awaits it, and compares every file with the embedded run's.
     */
    function startRun(serverFlag = server, name = "tiny") {
      const out = `out-${outputCount++}`;
      const command = start(`run data/${name}.yaml --out ${out} --json ${serverFlag}`);
      const id = new Promise((resolve) =>
        command.child.stderr.on(
          "data",
          (text) => /^run: /m.test(text) && resolve(/^run: (.*)/m.exec(text)[1]),
        ),
      );
      async function expectEmbeddedResults() {
        const { status, stdout, stderr } = await command.ended;
        expect(status, stderr).toBe(0);
        expectSameResults(path(name), path(out));
        return JSON.parse(stdout);
      }
      return { ...command, id, expectEmbeddedResults };
    }

    const holdTasks = (kind = searchStartedLog.kind) =>
      servers.query("INSERT INTO hold VALUES ($1)", kind);
    const releaseTasks = () => servers.query("DELETE FROM hold");
    const countStarts = (taskId) => findLogs({ msg: "Task begun", taskId }).length;

    /** After `holdTasks`, keeps one task of `kind` in progress until `injectFault` resolves. */
    async function injectDuringTask(injectFault, kind = searchStartedLog.kind) {
      const { taskId } = await waitUntil(() => findLogs({ ...searchStartedLog, kind })[0]);
      await servers.query("UPDATE hold SET task_id = $1 WHERE kind = $2", taskId, kind);
      await injectFault(taskId);
      await servers.query("DELETE FROM hold WHERE kind = $1", kind);
    }

    beforeAll(async () => {
      servers = await startServers(pathToFileURL(join(distDirectory, "services/")));
      vi.stubEnv("METAFACTOR_TOKEN", servers.tokens.write);
      server = `--server ${servers.addresses.join()}`;
      writeMinimalStudies(path("data"));
      writeTinyStudies(path("data"));
      const tiny = {
        ...parse(tinyAnalysisYaml),
        metaSignature: undefined,
        validation: { folds: 0 },
      };
      delete tiny.studies.other;
      // One restart for each of three factor workers.
      tiny.factors.restarts = 3;
      writeFileSync(path("data/tiny.yaml"), stringify(tiny));
      const names = readdirSync(join(distDirectory, "services")).map((file) => file.slice(0, -3));
      [, , ...gateways] = await Promise.all([
        ...["brief", "tiny"].map((name) => succeed(`run data/${name}.yaml --out ${name}`)),
        ...[0, 1].map((index) => servers.startGateway(index)),
      ]);
      const starting = names.filter((name) => name !== "gateway");
      await Promise.all(
        starting.map(async (name) => (workers[name] = await servers.startWorker(name))),
      );
      await servers.query(HOLD_TRIGGER_SQL);
      client = await servers.connect();
      logOffset = servers.logs.length;
    });
    afterAll(() => servers?.stop());

    // Deleting all runs empties the cache for the next test, and must leave no rows.
    afterEach(async () => {
      await releaseTasks();
      await client.withApi(async (api) => {
        for (const { runId } of await api.listRuns({ limit: 100 })) await api.deleteRun(runId);
      });
      for (const table of ["run", "task", "record_set", "study_version", "loading", "score"]) {
        expect(await servers.query(`SELECT FROM ${table}`)).toEqual([]);
      }
      logOffset = servers.logs.length;
    });

    it("with one factor worker, and `delete` then frees every value", async () => {
      const { tasks, runId } = await startRun(server, "brief").expectEmbeddedResults();
      expect(tasks.reused).toBe(0);
      const blobs = listBlobs().length;
      const { stdout } = await succeed(`delete ${runId} --json ${server}`);
      expect(JSON.parse(stdout).freed).toMatchObject({ tasks: tasks.computed, blobs });
      expect(listBlobs()).toEqual([]);
    });

    it("for 50 concurrent runs, and reject a run that names a file path", async () => {
      const { runId } = await startRun().expectEmbeddedResults();
      const [{ input_json }] = await servers.query("SELECT input_json FROM run");
      const input = JSON.parse(input_json);
      const { files } = await client.withApi((api) => api.result(runId));
      for (const expression of [path("data/analysis.yaml"), { name: "x", ref: { blob: "../x" } }]) {
        const studies = input.studies.map((study) => ({ ...study, expression }));
        const byPath = client.runWorkflow("analysis", { ...input, studies });
        await expect(byPath).rejects.toThrow(/not valid at studies.0.expression/);
      }
      const other = await servers.connect(servers.addresses[1]);
      await client.withApi(async (api) => {
        // The runs share their sampling tasks, but each has a separate report.
        const finished = await Promise.all(
          Array.from({ length: 50 }, (_, index) =>
            [client, other][index % 2].runWorkflow("analysis", { ...input, name: `run ${index}` }),
          ),
        );
        for (const { result } of finished)
          expect(result.files.slice(0, -1)).toEqual(files.slice(0, -1));
        expect(new Set(finished.map(({ result }) => result.files.at(-1).content.blob)).size).toBe(
          50,
        );
        expect(await api.backlog()).toEqual({});
      });
    });

    it("with two factor workers, and one of another version", async () => {
      cpSync(distDirectory, path("other/dist"), { recursive: true });
      cpSync("package.json", path("other/package.json"));
      symlinkSync(resolve("node_modules"), path("other/node_modules"));
      const { version } = JSON.parse(readFileSync("package.json", "utf8"));
      for (const file of listFiles(path("other/dist")).map((name) => path("other/dist", name))) {
        writeFileSync(
          file,
          readFileSync(file, "utf8").replace(
            `releaseVersion = "${version}"`,
            'releaseVersion = "0.0.0"',
          ),
        );
      }
      const second = await servers.startWorker("factor");
      await holdTasks();
      const running = startRun();
      const other = await servers.startWorker(
        "factor",
        { OPERATIONS_PORT: 0 },
        pathToFileURL(path("other/dist/services/")),
      );
      await waitUntil(() => findLogs(searchStartedLog, second.logs).length > 0);
      await releaseTasks();
      await running.expectEmbeddedResults();
      expect(findLogs({ version: "0.0.0", gateway: version, level: "warn" })).toHaveLength(1);
      expect(findLogs({ msg: "Task begun" }, other.logs)).toEqual([]);
      const [{ port }] = findLogs({ msg: "Answering probes" }, other.logs);
      expect((await fetch(`http://127.0.0.1:${port}/ready`)).status).toBe(503);
      await Promise.all([second.stop(), other.stop()]);
    });

    it("when factor workers are added and stopped during the run", async () => {
      await holdTasks();
      const running = startRun();
      const shortDrain = { DRAIN_SECONDS: 1 };
      const added = await Promise.all([1, 2].map(() => servers.startWorker("factor", shortDrain)));
      await waitUntil(() => added.every(({ logs }) => findLogs(searchStartedLog, logs).length > 0));
      await added[0].stop();
      expect(findLogs({ msg: "Task requeued" }, added[0].logs)).toHaveLength(1);
      await releaseTasks();
      await waitUntil(() => findLogs({ msg: "Task finished" }, added[1].logs).length > 0);
      await added[1].stop();
      await running.expectEmbeddedResults();
      expect(added.map(({ child }) => child.exitCode)).toEqual([0, 0]);
    });

    it("when a worker is killed mid-task", async () => {
      await holdTasks();
      const running = startRun();
      await injectDuringTask(async (taskId) => {
        await workers.factor.stop("SIGKILL");
        workers.factor = await servers.startWorker("factor");
        await waitUntil(() => countStarts(taskId) > 1);
      });
      await running.expectEmbeddedResults();
    });

    it("when a task is delivered twice", async () => {
      await holdTasks();
      const running = startRun();
      let second;
      await injectDuringTask(async (taskId) => {
        workers.factor.child.kill("SIGSTOP");
        second = await servers.startWorker("factor");
        await waitUntil(() => countStarts(taskId) > 1).finally(() =>
          workers.factor.child.kill("SIGCONT"),
        );
      });
      await running.expectEmbeddedResults();
      await second.stop();
    });

    it("when the run's gateway is killed, with its client or without", async () => {
      await holdTasks();
      const [followed, orphan] = [startRun(), startRun(`--server ${servers.addresses[0]}`)];
      const runId = await orphan.id;
      await followed.id;
      orphan.child.kill("SIGKILL");
      await injectDuringTask(() => gateways[0].stop("SIGKILL"));
      await followed.expectEmbeddedResults();
      const [result, expected] = await client.withApi(async (api) =>
        Promise.all([api.result(runId), api.result(await followed.id)]),
      );
      expect(result).toEqual(expected);
      await waitUntil(() => findLogs({ msg: "Run started", runId }, gateways[1].logs).length > 0);
      gateways[0] = await servers.startGateway(0);
    });

    it("when NATS restarts with its streams wiped", async () => {
      await holdTasks();
      const running = startRun();
      await injectDuringTask(async () => {
        await servers.nats.stop("SIGKILL");
        rmSync(servers.natsOptions.directory, { recursive: true });
        await servers.startNats();
      });
      await running.expectEmbeddedResults();
    });

    it("when Postgres crashes, and when it restarts", async () => {
      await holdTasks();
      await holdTasks("pipeline.report");
      const running = startRun();
      await injectDuringTask(async () => {
        await servers.postgres.stop("SIGQUIT");
        const outage = /database could not answer \((?!40001)/;
        await waitUntil(() => findLogs({}).some(({ error }) => outage.test(error?.message)));
        await servers.startPostgres();
      });
      await injectDuringTask(
        () => servers.postgres.stop().then(servers.startPostgres),
        "pipeline.report",
      );
      await running.expectEmbeddedResults();
    });

    it("when a finished task's blob is missing, during a run and after it", async () => {
      await holdTasks();
      const running = startRun();
      await injectDuringTask(async () => {
        await waitUntil(async () => (await getBlobPaths("pipeline.signature-weights")).length > 0);
        for (const file of await getBlobPaths("regression%")) rmSync(file, { force: true });
        // Restart the worker, since its cache would hide the missing blob.
        await workers.survival.stop("SIGKILL");
        workers.survival = await servers.startWorker("survival");
      });
      await running.expectEmbeddedResults();
      expect(findLogs({ msg: "Run replayed" })).not.toEqual([]);

      for (const file of await getBlobPaths("pipeline.tables")) rmSync(file);
      expect((await startRun().expectEmbeddedResults()).tasks.computed).toBe(1);
    });

    it("when runs that share its tasks are cancelled and deleted", async () => {
      await holdTasks();
      const [cancelled, deleted] = [startRun(), startRun()];
      await Promise.all([cancelled.id, deleted.id]);
      const kept = startRun(`--server ${servers.addresses[1]}`);
      await injectDuringTask(async () => {
        await kept.id;
        await succeed(`cancel ${await cancelled.id} ${server}`);
        await succeed(`delete ${await deleted.id} ${server}`);
      });
      await kept.expectEmbeddedResults();
      for (const { ended } of [cancelled, deleted]) {
        expect(await ended).toMatchObject({
          status: 1,
          stderr: expect.stringMatching(/cancelled|deleted/),
        });
      }
      await succeed(`delete ${await cancelled.id} ${server}`);
      expect((await startRun().expectEmbeddedResults()).tasks.computed).toBe(0);
    });

    it("after a full disk and a corrupted matrix, which each give a clear error", async () => {
      await startRun().expectEmbeddedResults();
      const setFileSizeLimit = (bytes) =>
        execFileSync("prlimit", [`--pid=${gateways[1].child.pid}`, `--fsize=${bytes}:`]);
      await gateways[0].stop();
      setFileSizeLimit(1000);
      const full = await attempt(`run data/tiny.yaml --seed 2 --out full ${server}`);
      expect([full.status, full.stderr]).toEqual([
        1,
        expect.stringMatching(/could not be stored.*disk has room/),
      ]);
      expect((await startRun().expectEmbeddedResults()).tasks.computed).toBe(0);
      setFileSizeLimit("unlimited");

      const [file] = await getBlobPaths("pipeline.model");
      const bytes = readFileSync(file);
      bytes[bytes.length - 9] ^= 1;
      writeFileSync(file, bytes);
      const corrupt = await startRun().ended;
      expect([corrupt.status, corrupt.stderr]).toEqual([
        1,
        expect.stringMatching(/is damaged.*discarded/),
      ]);
      expect((await startRun().expectEmbeddedResults()).tasks.computed).toBe(1);
      gateways[0] = await servers.startGateway(0);
    });
  },
);
