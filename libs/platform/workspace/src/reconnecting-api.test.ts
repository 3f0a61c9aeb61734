import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { createReconnectingApi } from "./reconnecting-api";
import { buildApp, waitUntil } from "./test/app";
import { openWorkspace } from "./workspace";

const { newPath, options, start } = buildApp();

test("survives the owner's exit, and resumes the runs that were submitted through it", async () => {
  const [directory, gate] = [newPath(), newPath()];
  const owner = start(directory, { count: 2, gate, gateFrom: 1 });
  await owner.untilFinished(1);
  const workspace = await openWorkspace({ ...options, directory });
  onTestFinished(workspace.close);
  const api = createReconnectingApi(workspace);
  const runId = randomUUID();
  await api.submit({ runId, workflow: "total", input: { count: 3, gate } });
  const getStates = async () => (await api.listRuns()).map(({ state }) => state).join();
  expect(await getStates()).toBe("running,running");

  await owner.kill();
  writeFileSync(gate, "");
  await waitUntil(async () => (await getStates()) === "finished,interrupted");
  const { matrices, total } = await api.result(runId);
  expect(total).toBe(3);
  for await (const { stages } of api.watch(runId)) expect(stages[0].finished).toBe(3);
  expect(await api.blobs.has(matrices[2].blob)).toBe(true);
});
