import { mkdirSync, readdirSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { afterEach, expect, test, vi } from "vitest";
import { openRunner } from "./runner";
import { buildApp } from "./test/app";
import { faultInjectionTask, reverseTask, stepTask } from "./test/workflows";

const { newPath, options } = buildApp();
afterEach(() => vi.unstubAllEnvs());

test("runs tasks, reports progress and removes its temporary files", async () => {
  const temporary = newPath();
  mkdirSync(temporary);
  vi.stubEnv("TMPDIR", temporary);
  const onProgress = vi.fn();
  const { run, load, save, close } = await openRunner({ ...options, onProgress });

  const file = await save(Uint8Array.of(1, 2, 3));
  expect(await load(await run(reverseTask, { file }))).toEqual(Uint8Array.of(3, 2, 1));
  expect(onProgress.mock.lastCall[0]).toMatchObject({ computed: 1, stages: [{ name: "reverse" }] });
  expect(readdirSync(temporary)).toHaveLength(1);
  await close();
  expect(readdirSync(temporary)).toEqual([]);
});

test("replaces its only thread when that dies", async () => {
  const { run, close } = await openRunner({ ...options, threads: 1 });
  const [died, queued] = await Promise.allSettled([
    run(faultInjectionTask, { how: "exit" }),
    run(stepTask, { index: 1 }),
  ]);
  expect(died.reason.message).toMatch(/worker thread died/);
  expect(queued.value.index).toBe(1);
  await close();
});

test("fails every task if the threads cannot start", async () => {
  const workerEntry = pathToFileURL(`${newPath()}.js`);
  const { run, close } = await openRunner({ threads: 2, workerEntry });
  const results = await Promise.allSettled(
    [0, 1, 2, 3, 4].map((index) => run(stepTask, { index })),
  );
  for (const { reason } of results) expect(reason.message).toMatch(/Cannot find module/);
  await expect(run(stepTask, { index: 5 })).rejects.toThrow(/Cannot find module/);
  await close();
});
