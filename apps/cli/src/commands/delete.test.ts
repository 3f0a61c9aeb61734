import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { reserveFreePorts } from "@metafactor/stack";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { parse, stringify } from "yaml";
import { waitUntil } from "../../../../tools/test/deployment";
import { isProgramMissing } from "../../../../tools/test/programs";
import { searchFiles } from "../../../../tools/test/search-files";
import { tinyAnalysisYaml, writeTinyStudies } from "../../../../tools/test/tiny-studies";
import { listFiles, createSandbox } from "../test/command";

const { path, start, succeed } = createSandbox();
/** The store's purge.test.ts also searches for the bytes of compressed values. */
const SAMPLE_PREFIX = "ZQXJW-PATIENT-";

beforeAll(() => {
  writeTinyStudies(path("data"));
  for (const file of ["data/tumours.tsv", "data/patients.csv"]) {
    const text = readFileSync(path(file), "utf8");
    writeFileSync(path(file), text.replaceAll(/\bT(?=\d)/g, SAMPLE_PREFIX));
  }
  const analysis = { ...parse(tinyAnalysisYaml), metaSignature: undefined };
  writeFileSync(path("data/tiny.yaml"), stringify(analysis));
});

/** `location` holds the flags that select the workspace or deployment stored in `directory`. */
async function expectPurgedAfterDelete(location, directory, databaseDirectory) {
  const { stdout } = await succeed(`run data/tiny.yaml --out results --json ${location}`);
  expect(searchFiles(path(directory, databaseDirectory), SAMPLE_PREFIX)).not.toEqual([]);
  await succeed(`delete ${JSON.parse(stdout).runId} ${location}`);
  expect(searchFiles(path(directory), SAMPLE_PREFIX)).toEqual([]);
}

/** Suspends a run's client, and deletes the run after `stopGateway`. */
async function expectSuspendedClientToFail(location, blobDirectory, stopGateway) {
  const client = start(`run data/tiny.yaml --out resumed ${location}`);
  await client.says(": started");
  client.child.kill("SIGSTOP");
  await stopGateway();
  const [{ runId }] = JSON.parse((await succeed(`status --json ${location}`)).stdout).runs;
  await succeed(`delete ${runId} --unused ${location}`);
  client.child.kill("SIGCONT");

  const result = await client.ended;
  expect(result.stderr).toContain(`The run ${runId} was deleted.`);
  expect(result.status).toBe(1);
  expect((await succeed(`status ${location}`)).stdout).toBe("There are no runs.\n");
  expect(listFiles(path(blobDirectory))).toEqual([]);
}

describe("delete, in a workspace", () => {
  const location = "--workspace workspace";

  it("leaves no sample id in any file", () =>
    expectPurgedAfterDelete(location, "workspace", "database"));

  it("is not undone by a suspended client that resumes", async () => {
    const [port] = await reserveFreePorts(1);
    const owner = start(`serve --port ${port} ${location}`);
    await waitUntil(() => fetch(`http://127.0.0.1:${port}`).catch(() => false));
    await expectSuspendedClientToFail(location, "workspace/blobs", () => {
      owner.child.kill("SIGKILL");
      return owner.ended;
    });
  });
});

describe.skipIf(isProgramMissing("postgres", "nats-server"))("delete, in a stack", () => {
  let stack, location;
  beforeAll(async () => {
    chmodSync(path(), 0o711);
    const [port] = await reserveFreePorts(1);
    location = `--server localhost:${port}`;
    stack = start(`stack --folder stack --port ${port} --threads 1`);
    await Promise.race([
      stack.says("is ready"),
      stack.ended.then(({ stderr }) => expect.fail(stderr)),
    ]);
    vi.stubEnv("METAFACTOR_TOKEN_FILE", path("stack/secrets/write"));
  });
  afterAll(() => (vi.unstubAllEnvs(), stack.child.kill(), stack.ended));

  it("leaves no sample id in any file of Postgres, NATS, the matrices or the logs", () =>
    expectPurgedAfterDelete(location, "stack", "postgres"));

  it("is not undone by a client that was suspended while the gateway restarted", async () => {
    const getReadyLines = () =>
      readFileSync(path("stack/logs/gateway.log"), "utf8").match(/.*"msg":"Ready".*/g);
    await expectSuspendedClientToFail(location, "stack/matrices/blobs", async () => {
      process.kill(JSON.parse(getReadyLines()[0]).pid, "SIGTERM");
      await waitUntil(() => getReadyLines().length === 2);
    });
    expect(searchFiles(path("stack"), SAMPLE_PREFIX)).toEqual([]);
  });
});
