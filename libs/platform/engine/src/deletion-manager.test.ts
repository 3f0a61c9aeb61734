import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { TransientError, runToCompletion } from "@metafactor/api";
import { createFileBlobStore, isMissingBlobError, loadValue, saveValue } from "@metafactor/blobs";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { createExecutor } from "../../bus/src/executor";
import { createPgliteStore } from "../../store/src/pglite";
import { createEmptyDatabase } from "../../store/src/test/database";
import { createGateway } from "./gateway";

const database = await createEmptyDatabase();
const store = { ...(await createPgliteStore(database)), purgeFiles: vi.fn(async () => {}) };
const directory = mkdtempSync(join(tmpdir(), "deleter-test-"));
afterAll(() => rmSync(directory, { recursive: true }));
const blobs = createFileBlobStore({
  directory: join(directory, "blobs"),
  scratch: directory,
  durable: false,
});

const task = { kind: "save", service: "factor", version: 1 };
const workflows = {
  sequence: async (run, inputs) => {
    let result;
    for (const input of inputs) result = await run(task, input);
    return { result };
  },
};
const peers = { publishProgress() {}, onProgress() {} };
const createSubmission = (...input) => ({ runId: randomUUID(), workflow: "sequence", input });
const countRows = async (table) => (await database.query(`SELECT FROM ${table}`)).rows.length;
const listBlobs = async () => (await Array.fromAsync(blobs.list())).map(({ hash }) => hash);

/** Starts a gateway whose tasks stay pending until the test completes them. */
function startGateway(options = {}) {
  const envelopes = [];
  const dispatch = (envelope, signal) =>
    new Promise((resolve, reject) => {
      const complete = (outputJson = "1", blobs = []) =>
        resolve({ id: envelope.id, attempt: envelope.attempt, seconds: 1, blobs, outputJson });
      envelopes.push({ ...envelope, complete });
      signal.addEventListener("abort", () => reject(signal.reason));
    });
  const lease = { owner: randomUUID(), seconds: 3600 };
  const api = createGateway({
    version: "1",
    workflows,
    store,
    blobs,
    lease,
    bus: { dispatch },
    ...options,
  });
  onTestFinished(() => api.close());
  return { api, waitForTask: () => vi.waitUntil(() => envelopes.shift(), 30_000) };
}

test.each(["running", "cancelled", "finished"])(
  "a run that was deleted while %s cannot be submitted again",
  async (state) => {
    const { api, waitForTask } = startGateway();
    const submission = createSubmission(state);
    await api.submit(submission);
    const envelope = await waitForTask();
    if (state === "cancelled") await api.cancel(submission.runId);
    if (state === "finished")
      await Promise.all([envelope.complete(), api.result(submission.runId)]);
    await api.deleteRun(submission.runId);

    const expected = { code: "not-found", message: expect.stringMatching(/was deleted/) };
    await expect(startGateway().api.submit(submission)).rejects.toMatchObject(expected);
    await expect(api.result(submission.runId)).rejects.toMatchObject(expected);
    expect([await countRows("run"), await countRows("task")]).toEqual([0, 0]);
    expect(await api.deleteRun(submission.runId)).toEqual({ tasks: 0, blobs: 0, bytes: 0 });
  },
);

test("a gateway that still drives a deleted run records no further task", async () => {
  const [driving, deleting] = [startGateway(), startGateway()];
  const submission = createSubmission("first", "second");
  const running = runToCompletion(driving.api, submission).catch((error) => error);
  const envelope = await driving.waitForTask();
  await deleting.api.deleteRun(submission.runId);
  envelope.complete();
  expect((await running).message).toMatch(/was deleted/);
  expect(await countRows("task")).toBe(0);
});

test("a worker's blobs are deleted with its unfinished task, and later uploads are rejected", async () => {
  const { api, waitForTask } = startGateway({ peers });
  const submission = createSubmission("worker");
  await api.submit(submission);
  const envelope = await waitForTask();
  const execute = createExecutor([{ ...task, run: (input, { save }) => save(input) }], api.blobs);
  await execute(envelope);
  expect(await listBlobs()).toHaveLength(1);

  const saveForTask = (value, beforeChunks) => {
    async function* delay(chunks) {
      await beforeChunks?.();
      yield* chunks;
    }
    const write = (hash, chunks) => api.blobs.write(hash, delay(chunks), envelope.id);
    return saveValue({ ...api.blobs, write }, value);
  };
  const deleteRun = () => api.deleteRun(submission.runId);
  await expect(saveForTask("during", deleteRun)).rejects.toBeInstanceOf(TransientError);
  await expect(saveForTask("after")).rejects.toBeInstanceOf(TransientError);
  expect(await listBlobs()).toEqual([]);
});

test("an embedded thread's blobs are deleted with its unfinished run, and an unrelated upload is kept", async () => {
  const { api, waitForTask } = startGateway();
  const submission = createSubmission("thread");
  await api.submit(submission);
  await waitForTask();
  await saveValue(blobs, "saved by the thread");
  const upload = await saveValue(api.blobs, "not yet submitted");
  await api.deleteRun(submission.runId);
  expect(await listBlobs()).toEqual([upload.blob]);
  await blobs.remove(upload.blob);
});

test("a deleted result is not reported as lost, which would make a client upload again", async () => {
  const { api, waitForTask } = startGateway();
  const submission = createSubmission("result");
  const running = runToCompletion(api, submission);
  const ref = await saveValue(blobs, "report");
  (await waitForTask()).complete(JSON.stringify(ref), [ref.blob]);
  await running;
  const getError = () => loadValue(api.blobs, ref).catch((error) => error);

  await blobs.remove(ref.blob);
  expect(isMissingBlobError(await getError())).toBe(true);
  await api.deleteRun(submission.runId);
  expect(isMissingBlobError(await getError())).toBe(false);
  expect(await getError()).toMatchObject({ code: "not-found" });
});

test("the next gateway completes a deletion that stopped after its transaction", async () => {
  const { api } = startGateway();
  const submission = createSubmission(await saveValue(api.blobs, "upload"));
  await api.submit(submission);
  await api.close();
  await store.deleteRun(submission.runId);
  store.purgeFiles.mockClear();

  await startGateway().api.close();
  expect(await listBlobs()).toEqual([]);
  expect(store.purgeFiles).toHaveBeenCalledOnce();
  expect(await countRows("pending_deletion")).toBe(0);
});

test("a purge that fails is reported, and repeated by `deleteUnused`", async () => {
  const { api } = startGateway();
  const submission = createSubmission("full disk");
  await api.submit(submission);
  store.purgeFiles.mockRejectedValueOnce(new Error("No space left on device"));
  await expect(api.deleteRun(submission.runId)).rejects.toThrow(/still be on disk.*No space/s);
  expect(await countRows("pending_deletion")).toBe(1);
  await api.deleteUnused();
  expect(await countRows("pending_deletion")).toBe(0);
});
