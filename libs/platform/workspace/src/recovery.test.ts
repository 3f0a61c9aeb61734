import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { buildApp, readLines, waitUntil } from "./test/app";
import { stepTask } from "./test/workflows";
import { openWorkspace } from "./workspace";

const { newPath, options } = buildApp();
const directory = newPath();
const getBlobPath = ({ blob }) => join(directory, "blobs", blob.slice(0, 2), blob);

/**
 * A workflow that deletes its task's blob once, as another run's deletion could, and never reads
 * it.
 */
async function deleteTaskBlob(run, { log }) {
  const { matrix } = await run(stepTask, { index: 1, log });
  if (readLines(log).length === 1) rmSync(getBlobPath(matrix));
  return { result: matrix };
}

const workflows = { ...options.workflows, deleteTaskBlob };
const workspace = await openWorkspace({ ...options, directory, workflows, threads: 1 });
afterAll(() => workspace.close());

test("a run survives a crash of the database process, and computes no task twice", async () => {
  const input = { count: 3, gateFrom: 2, log: newPath(), gate: newPath() };
  const running = workspace.runWorkflow("total", input);
  await waitUntil(() => readLines(input.log).length === 3);
  process.kill(Number(readFileSync(join(directory, "database.pid"), "utf8")), "SIGKILL");
  writeFileSync(input.gate, "");
  expect((await running).result.total).toBe(3);
  expect((await workspace.runWorkflow("total", input)).progress.computed).toBe(0);
  expect(readLines(input.log)).toHaveLength(3);
});

test("a run does not end while one of its blobs is missing", async () => {
  const log = newPath();
  const { result } = await workspace.runWorkflow("deleteTaskBlob", { log });
  expect(existsSync(getBlobPath(result))).toBe(true);
  expect(readLines(log)).toHaveLength(2);
});

test("a run fails if its upload is missing, even if no task reads it", async () => {
  const file = await workspace.save("unread");
  rmSync(getBlobPath(file));
  await expect(workspace.runWorkflow("total", { count: 1, file })).rejects.toThrow(/is missing/);
});

test("git ignores a new workspace", () => {
  expect(readFileSync(join(directory, ".gitignore"), "utf8")).toBe("*\n");
});
