import { expect, test, vi } from "vitest";
import { superviseProcess } from "./supervisor";
import { startProcess } from "./process";

const LONG_RUNNING_SCRIPT = "echo ready; exec sleep 600";

function supervise(scripts) {
  const [programs, failures, stopping] = [[], [], new AbortController()];
  const start = () =>
    startProcess("sh", ["-c", scripts.shift()], { name: "It", readyLine: /^ready$/ });
  const started = superviseProcess(start, {
    signal: stopping.signal,
    onStart: (program) => programs.push(program),
    onRestart() {},
    onFailure: ({ message }) => failures.push(message),
  });
  return { programs, failures, stopping, started };
}

test("a program is restarted until it becomes ready", async () => {
  const { programs, failures, stopping, started } = supervise([
    LONG_RUNNING_SCRIPT,
    "echo port in use",
    LONG_RUNNING_SCRIPT,
  ]);
  await started;
  await programs[0].stop("SIGKILL");
  await vi.waitUntil(() => programs.length === 3, 100_000);
  await programs[2].ready;
  expect(failures).toEqual(["It did not start: port in use"]);
  stopping.abort();
  await programs[2].stop();
});

test("a first start that fails is an error", () =>
  expect(supervise(["echo no licence"]).started).rejects.toThrow(/did not start: no licence/));
