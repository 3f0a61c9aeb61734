import { chmodSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { openChannel, parseAddresses, projectionService } from "@metafactor/api";
import { readMatrix } from "@metafactor/formats";
import { getColumn } from "@metafactor/matrix";
import { pipelineTasks } from "@metafactor/pipeline";
import { reserveFreePorts } from "@metafactor/stack";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { isProgramMissing } from "../../../../tools/test/programs";
import { writeMinimalStudies } from "../test/minimal-studies";
import { listFiles, createSandbox, readTsv } from "../test/command";

const { path, start, attempt, succeed, signalAt } = createSandbox();
const runJson = async (commandLine) => JSON.parse((await succeed(`${commandLine} --json`)).stdout);

beforeAll(() => writeMinimalStudies(path("data"), ["cox"]));

describe.skipIf(isProgramMissing("postgres", "nats-server"))("the stack", () => {
  let stack, port, server, runId;
  beforeAll(async () => {
    chmodSync(path(), 0o711);
    [port] = await reserveFreePorts(1);
    server = `--server localhost:${port}`;
    stack = start(`stack --folder stack --port ${port} --threads 1`);
    await Promise.race([
      stack.says("is ready"),
      stack.ended.then(({ stderr }) => expect.fail(stderr)),
    ]);
  });
  afterAll(() => (stack.child.kill(), stack.ended));
  function getHttpUrl() {
    const line = readFileSync(path("stack/logs/gateway.log"), "utf8").match(/.*Serving HTTP.*/)[0];
    return `http://127.0.0.1:${JSON.parse(line).port}`;
  }

  it("requires a token, which only the owner can read", async () => {
    expect(await attempt(`status ${server}`)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/needs a token.*METAFACTOR_TOKEN/),
    });
    for (const name of ["secrets", "logs", "matrices", "postgres", "nats"]) {
      expect(statSync(path("stack", name)).mode & 0o077).toBe(0);
    }
    vi.stubEnv("METAFACTOR_TOKEN_FILE", path("stack/secrets/write"));
    expect((await succeed(`status ${server}`)).stdout).toBe("There are no runs.\n");
  });

  it("serves the explorer, with the same tokens", async () => {
    const url = getHttpUrl();
    await stack.says(`${url}/#token=`);
    expect(await (await fetch(`${url}/studies`)).text()).toContain("/assets/main-");
    const authorization = `Bearer ${readFileSync(path("stack/secrets/read"), "utf8")}`;
    const access = await fetch(`${url}/api/v1/access`, { headers: { authorization } });
    expect(await access.json()).toEqual({ read: true, write: false });
  });

  it("has a client that warns of a mistyped variable, and loads no metrics or traces", async () => {
    onTestFinished(
      () => void vi.stubEnv("METAFACTOR_TLS_AC", undefined).stubEnv("NODE_DEBUG", undefined),
    );
    vi.stubEnv("METAFACTOR_TLS_AC", "x").stubEnv("NODE_DEBUG", "esm");
    const { stderr } = await succeed(`status ${server}`);
    expect(stderr).toContain(
      "warning: METAFACTOR_TLS_AC is not a setting. Did you mean METAFACTOR_TLS_CA?",
    );
    expect(
      ["@grpc/grpc-js", "prom-client", "@opentelemetry"].filter((name) => stderr.includes(name)),
    ).toEqual(["@grpc/grpc-js"]);
  });

  it("has a service for every task, and rejects a second stack on its directory or port", async () => {
    const running = readdirSync(path("stack/logs"));
    for (const { service } of pipelineTasks) expect(running).toContain(`${service}.log`);
    expect((await attempt("stack --folder stack")).stderr).toContain("A stack is running");
    expect(await attempt(`stack --folder second --port ${port}`)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^error: Port \d+ cannot be used.*another --port.\n$/),
    });
  });

  it("runs an analysis, and lists it", async () => {
    ({ runId } = await runJson(`run data/brief.yaml ${server}`));
    expect(existsSync(path(".metafactor"))).toBe(false);
    const { stdout } = await succeed(`status ${runId} ${server}`);
    expect(stdout).toMatch(new RegExp(`${runId} +finished .* brief\n[^]*factor search`));
    expect((await succeed(`cancel ${runId} ${server}`)).stdout).toContain("had already finished");
    expect((await attempt(`delete ${runId} typo ${server}`)).status).toBe(2);
    expect((await runJson(`status ${server}`)).runs).toMatchObject([{ runId, state: "finished" }]);
  });

  it("scores samples as embedded mode does, with a read-only token and without storing data", async () => {
    vi.stubEnv("METAFACTOR_TOKEN_FILE", path("stack/secrets/read"));
    const before = listFiles(path("stack/matrices"));
    const study = "data/validation_half";
    const commandLine = `project results/factors/model.mfm ${study}/expression.tsv --features ${study}/features.tsv`;
    const [local, remote] = [
      await runJson(`${commandLine} --out here`),
      await runJson(`${commandLine} --out there ${server}`),
    ];
    expect({ ...remote, files: [] }).toEqual({ ...local, files: [] });
    for (const file of listFiles(path("here"))) {
      expect(readFileSync(path("there", file), "utf8")).toBe(
        readFileSync(path("here", file), "utf8"),
      );
    }
    const singleSampleCommand = `${commandLine} --reference ${study}/expression.tsv`;
    await Promise.all([
      succeed(`${singleSampleCommand} --out here`),
      succeed(`${singleSampleCommand} --out there ${server}`),
    ]);
    expect(readFileSync(path("there/risk.tsv"))).toEqual(readFileSync(path("here/risk.tsv")));
    expect(listFiles(path("stack/matrices"))).toEqual(before);

    writeFileSync(path("bad.tsv"), "gene\ta\tb\nPGK1\t1\n");
    const bad = "project results/factors/model.mfm bad.tsv";
    expect(await attempt(`${bad} ${server}`)).toEqual({ ...(await attempt(bad)), status: 2 });
  });

  it("scores single samples from their values, as `project` does from a file", async () => {
    const name = path("data/discovery/expression.tsv");
    await succeed(`project results/factors/model.mfm ${name} --reference discovery --out alone`);
    const { matrix } = await readMatrix({ name, bytes: readFileSync(name) });
    const expected = readTsv(path("alone/risk.tsv"));
    const token = readFileSync(path("stack/secrets/read"), "utf8").trim();
    const channel = await openChannel({ addresses: parseAddresses(`localhost:${port}`), token });
    onTestFinished(() => channel.close());
    const score = (request) => channel.callClientStream(projectionService.score, [request]);
    const getSample = (column) => ({ name: "one", values: [...getColumn(matrix, column)] });

    const { scored: first } = await score({
      model: { content: readFileSync(path("results/factors/model.mfm")) },
      optionsJson: '{"reference":"discovery"}',
      featureIds: matrix.rowIds,
      sample: getSample(0),
    });
    const { scorer } = first;
    const { scored: second } = await score({ scorer, sample: getSample(1) });
    expect([...first.risk, ...second.risk]).toEqual(expected.column("risk").slice(0, 2));
    expect(first).toMatchObject({
      probabilities: [{ name: "survival_5y", values: [expected.column("survival_5y")[0]] }],
      percentile: [expected.column("percentile")[0]],
      riskGroup: [expected.rows[0].at(-1)],
    });
    expect(second.risk[0]).not.toBeNaN();
    const shifted = { name: "one", values: getSample(1).values.map((value) => value + 0.5) };
    const { scored: third } = await score({ scorer, sample: shifted });
    expect(third.risk[0]).toBeCloseTo(second.risk[0], 9);

    const getFailure = async (request) => (await score({ scorer, ...request })).failure;
    expect(await getFailure({ scorer: "other", sample: getSample(1) })).toMatchObject({
      code: "not-found",
    });
    expect((await getFailure({ sample: { values: [1] } })).problems[0].message).toContain(
      "1 values, for",
    );
    const infinite = { values: getSample(1).values.with(3, Infinity) };
    expect((await getFailure({ sample: infinite })).problems[0].columnName).toBe(matrix.rowIds[3]);
    await expect(score({ scorer })).rejects.toThrow("Scoring takes");

    const post = (request) =>
      fetch(`${getHttpUrl()}/api/v1/Score`, {
        method: "POST",
        headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
        body: JSON.stringify({ sample: getSample(1), ...request }),
      });
    expect(await (await post({ scorer })).json()).toMatchObject({ scored: { risk: second.risk } });
    expect((await post({ scorer: "other" })).status).toBe(404);
  });

  it("answers queries with a read-only token, which cannot start a projection", async () => {
    const { runs } = await runJson(`query runs ${server}`);
    expect(runs).toMatchObject([{ status: { runId } }]);
    const { outcomes } = await runJson(`query outcome brief/F1 ${server}`);
    expect(outcomes.map(({ role }) => role)).toEqual(["training", "independent"]);
    expect(await attempt(`project-stored brief ${server}`)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("A read token does not allow Submit"),
    });
  });

  it("stops everything on Ctrl-C", async () => {
    stack.child.kill("SIGINT");
    expect((await stack.ended).status).toBe(0);
    expect(existsSync(path("stack/postgres/data/postmaster.pid"))).toBe(false);
    expect(await attempt(`status ${server}`)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/could not answer.*Check its address/),
    });
  });
});

it("lists a workspace's killed run as interrupted, and deletes it", async () => {
  expect((await attempt("status --workspace own")).status).toBe(2);
  expect(existsSync(path("own"))).toBe(false);
  await signalAt("signatures: started", "SIGKILL", "run data/brief.yaml --workspace own");

  const { runs } = await runJson("status --workspace own");
  expect(runs).toMatchObject([{ state: "interrupted" }]);
  const { freed } = await runJson(`delete ${runs[0].runId.slice(0, 8)} --workspace own`);
  expect(freed.blobs).toBeGreaterThan(12);
  expect((await runJson("status --workspace own")).runs).toEqual([]);
});
