import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildApp, readLines, waitUntil } from "./test/app";

const { newPath, start } = buildApp();
const directory = newPath();

/** Four tasks finish immediately, and the other four block until the `gate` file exists. */
const createGatedInput = () => ({ count: 8, gateFrom: 4, log: newPath(), gate: newPath() });
const countUngatedRuns = ({ log }) => readLines(log).filter((index) => Number(index) < 4).length;

test("killing a command and its database loses no finished task", async () => {
  const input = createGatedInput();
  const first = start(directory, input);
  await first.untilFinished(4);
  process.kill(Number(readFileSync(join(directory, "database.pid"), "utf8")), "SIGKILL");
  await first.kill();

  writeFileSync(input.gate, "");
  expect(await start(directory, input).ended).toMatchObject({
    status: 0,
    result: { total: 28 },
    progress: { reused: 4, computed: 5 },
  });
  expect(countUngatedRuns(input)).toBe(4);
});

test("when the owner is killed, one client takes over and all of them finish", async () => {
  const input = createGatedInput();
  const owner = start(directory, input);
  await owner.untilFinished(4);
  const clients = [start(directory, input), start(directory, input)];
  for (const client of clients) await client.untilFinished(4);
  await owner.kill();
  writeFileSync(input.gate, "");

  for (const { ended } of clients) {
    expect(await ended).toMatchObject({ status: 0, result: { total: 28 } });
  }
  expect(countUngatedRuns(input)).toBe(4);
});

test("an owner exits without waiting for a suspended client, which then resumes", async () => {
  const short = { count: 1, log: newPath(), gate: newPath() };
  const owner = start(directory, short);
  await waitUntil(() => readLines(short.log).length === 1);
  // One blocked task leaves the owner's other thread free.
  const long = { ...createGatedInput(), count: 5 };
  const client = start(directory, long);
  await client.untilFinished(4);

  client.child.kill("SIGSTOP");
  writeFileSync(short.gate, "");
  expect(await owner.ended).toMatchObject({ status: 0 });

  client.child.kill("SIGCONT");
  writeFileSync(long.gate, "");
  expect(await client.ended).toMatchObject({
    status: 0,
    result: { total: 10 },
    progress: { reused: 4 },
  });
  expect(readdirSync(join(directory, "lock"))).toEqual([]);
});
