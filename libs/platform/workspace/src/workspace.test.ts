import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { connectToWorkspace } from "./connection";
import { buildApp, readLines, waitUntil } from "./test/app";
import { sampleProblem } from "./test/workflows";
import { openWorkspace } from "./workspace";

const { newPath, options } = buildApp();
const directory = join(newPath(), "a long name, with spaces ".repeat(8));
const getBlobPath = ({ blob }) => join(directory, "blobs", blob.slice(0, 2), blob);

const opened = {};
beforeAll(async () => {
  opened.directly = await openWorkspace({ ...options, directory });
  // This client has no workflows, so its runs succeed only through the owner.
  opened.grpc = await openWorkspace({ ...options, directory, workflows: {} });
});
afterAll(async () => {
  await opened.grpc.close();
  await opened.directly.close();
});

describe.each(["directly", "grpc"])("a workspace (%s)", (transport) => {
  let workspace;
  beforeAll(() => void (workspace = opened[transport]));
  const getFailure = (...call) => workspace.runWorkflow(...call).catch((error) => error);

  test("computes once, then reuses every task", async () => {
    const input = { count: 5, log: newPath() };
    const updates = [];
    const first = await workspace.runWorkflow("total", input, {
      onProgress: (progress) => updates.push(progress),
    });
    expect(first.result.total).toBe(10);
    expect(first.progress).toMatchObject({
      computed: 6,
      reused: 0,
      stages: [
        { name: "steps", submitted: 5, finished: 5, reused: 0 },
        { name: "sum", submitted: 1, finished: 1, reused: 0 },
      ],
    });
    expect(first.progress.stages[0].taskSeconds).toBeGreaterThan(0);
    expect(updates.at(-1)).toEqual(first.progress);

    const second = await workspace.runWorkflow("total", input);
    expect(JSON.stringify(second.result)).toBe(JSON.stringify(first.result));
    expect(second.progress).toMatchObject({ computed: 0, reused: 6 });
    expect(readLines(input.log)).toHaveLength(5);
  });

  test("uploads a file, and downloads a result", async () => {
    const bytes = randomBytes(6_000_000);
    const { result } = await workspace.runWorkflow("reverse", {
      file: await workspace.save(bytes),
    });
    expect(bytes.reverse().equals(await workspace.load(result))).toBe(true);
  });

  test("recomputes only the task whose blob was lost", async () => {
    const input = { count: 3, log: newPath() };
    const { result } = await workspace.runWorkflow("total", input);
    rmSync(getBlobPath(result.matrices[1]));
    await expect(workspace.load(result.matrices[1])).rejects.toMatchObject({ code: "not-found" });
    expect((await workspace.runWorkflow("total", input)).progress.computed).toBe(1);
    expect((await workspace.load(result.matrices[1])).values).toEqual(Float64Array.of(1, 1));
  });

  test("reports a damaged blob, to a client or a worker, and then replaces it", async () => {
    const input = { count: 2, log: newPath() };
    const { matrices } = (await workspace.runWorkflow("total", input)).result;
    const unread = await workspace.save({ values: [7], input });
    for (const path of [matrices[0], unread].map(getBlobPath)) {
      const bytes = readFileSync(path);
      bytes[bytes.length - 3] ^= 1;
      writeFileSync(path, bytes);
    }
    await expect(workspace.load(matrices[0])).rejects.toThrow(/is damaged.*Run the command again/);
    expect(await getFailure("sum", { matrices: [unread] })).toMatchObject({ code: "corrupt" });

    expect((await workspace.runWorkflow("total", input)).progress.computed).toBe(1);
    await workspace.save({ values: [7], input });
    expect((await workspace.runWorkflow("sum", { matrices: [unread] })).result.total).toBe(7);
  });

  test("propagates an input error with all of its problems", async () => {
    const error = await getFailure("misbehave", { how: "input" });
    expect(error).toMatchObject({ name: "MetafactorError", code: "input" });
    expect(error.problems).toHaveLength(2000);
    expect(error.problems.slice(0, 2)).toStrictEqual([
      { ...sampleProblem, column: 2 },
      { ...sampleProblem, column: "age" },
    ]);
  });

  test.each([
    ["misbehave", { how: "throw" }, "internal", /^Out of range/],
    ["misbehave", { how: "nan" }, "internal", /misbehave's output\.values\[1\] \(NaN\)/],
    ["misbehave", { how: "exit" }, "internal", /worker thread died on the task misbehave/],
    ["newer", {}, "unavailable", /version 2 of the task step, but has version 1/],
    ["constructor", {}, "input", /no workflow constructor/],
    ["reverse", { file: { blob: "../lock" } }, "input", /not the hash/],
  ])("reports the failure of %s %j", async (workflow, input, code, message) => {
    expect(await getFailure(workflow, input)).toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
  });

  test("cancels a run, with its running and queued tasks", async () => {
    const input = { count: 20, log: newPath(), gate: newPath() };
    const controller = new AbortController();
    const failure = getFailure("total", input, { signal: controller.signal });
    await waitUntil(() => readLines(input.log).length === 2);
    controller.abort();
    expect(await failure).toMatchObject({ code: "cancelled" });

    // The `gate` file does not exist, so this completes only if the blocked threads were freed.
    await workspace.runWorkflow("total", { count: 4, log: newPath() });
    expect(readLines(input.log)).toHaveLength(2);
  });
});

test("two concurrent runs share their tasks", async () => {
  const input = { count: 6, log: newPath(), gate: newPath() };
  const watching = new Set();
  const runs = Object.values(opened).map((workspace) =>
    workspace.runWorkflow("total", input, { onProgress: () => watching.add(workspace) }),
  );
  await waitUntil(() => watching.size === 2);
  writeFileSync(input.gate, "");
  const [first, second] = await Promise.all(runs);
  expect(second.result).toEqual(first.result);
  expect(readLines(input.log)).toHaveLength(6);
});

test("an upload with the wrong hash is rejected", async () => {
  const { api, close } = await connectToWorkspace({ ...options, directory });
  const { blob } = await opened.directly.save("one value");
  const hash = "0".repeat(64);
  await expect(api.blobs.write(hash, api.blobs.read(blob))).rejects.toThrow(/does not match/);
  expect(await api.blobs.has(hash)).toBe(false);
  await close();
});

test("a client of another release is rejected", async () => {
  await expect(openWorkspace({ ...options, directory, version: "2" })).rejects.toThrow(
    /in use by metafactor 1, and this is 2/,
  );
});

test("the workspace and its lock are private", () => {
  for (const name of [".", "lock", "blobs", "database"]) {
    expect(statSync(join(directory, name)).mode & 0o077).toBe(0);
  }
});

test.each([
  ["metafactor-format", "2", /has format 2.*Upgrade/],
  ["scratch", "", /not a workspace/],
])("a directory with %s is rejected, and left unchanged", async (name, content, message) => {
  const other = newPath();
  mkdirSync(other);
  writeFileSync(join(other, name), content);
  await expect(openWorkspace({ ...options, directory: other })).rejects.toThrow(message);
  expect(readdirSync(other)).toEqual([name]);
});
