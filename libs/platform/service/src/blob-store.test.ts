import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { openBlobStore } from "./blob-store";

const dataDirectory = mkdtempSync(join(tmpdir(), "matrix-store-test-"));
afterAll(() => rmSync(dataDirectory, { recursive: true }));
const keys = { METAFACTOR_S3_ACCESS_KEY_ID: "id", METAFACTOR_S3_SECRET_ACCESS_KEY: "hunter2" };
const openStore = (bucket, log) =>
  openBlobStore(
    { ...keys, METAFACTOR_DATA_DIR: dataDirectory, METAFACTOR_S3_BUCKET_URL: bucket },
    log,
  );

async function startMockBucket(getStatus) {
  const server = createServer((_, response) => response.writeHead(getStatus()).end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}/matrices`;
}

test("startup waits until S3 is available", async () => {
  const warn = vi.fn();
  await openStore(await startMockBucket(() => (warn.mock.calls.length > 0 ? 200 : 503)), { warn });
  expect(warn.mock.calls).toMatchObject([[{}, "Waiting for S3"]]);
});

test.each([403, 404])("status %i from S3 is a configuration error", async (getStatus) =>
  expect(openStore(await startMockBucket(() => getStatus))).rejects.toMatchObject({
    code: "input",
  }),
);

test("credentials in the bucket URL are rejected, and omitted from the error", async () => {
  const bucket = (await startMockBucket(() => 200)).replace("//", "//id:hunter2@");
  await expect(openStore(bucket)).rejects.toMatchObject({
    code: "input",
    message: "METAFACTOR_S3_BUCKET_URL: Set credentials in separate variables, not in the URL.",
  });
});

test("a killed gateway's partial upload is deleted without another restart", async () => {
  const directory = mkdtempSync(join(tmpdir(), "matrix-store-test-"));
  const scratch = join(directory, "scratch");
  mkdirSync(scratch);
  writeFileSync(join(scratch, randomUUID()), "half of a study");
  vi.useFakeTimers({ toFake: ["setInterval", "Date"] });
  onTestFinished(() => (vi.useRealTimers(), rmSync(directory, { recursive: true })));

  await openBlobStore({ METAFACTOR_DATA_DIR: directory });
  expect(readdirSync(scratch)).toHaveLength(1);
  vi.advanceTimersByTime(2 * 60 * 60 * 1000);
  await expect.poll(() => readdirSync(scratch), { timeout: 30_000 }).toEqual([]);
});
