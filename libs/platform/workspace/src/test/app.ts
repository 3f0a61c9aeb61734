import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { onTestFinished, vi } from "vitest";
import { bundleApp } from "../../../../../tools/test/bundle-app";
import { testWorkflows } from "./workflows";

export const waitUntil = (condition) => vi.waitUntil(condition, { timeout: 90_000, interval: 10 });

export const readLines = (path) =>
  existsSync(path) ? readFileSync(path, "utf8").split("\n").filter(Boolean) : [];

/** Bundles a small test application into a temporary directory, as the real build does. */
export function buildApp() {
  const root = bundleApp(import.meta.dirname, ["worker", "database", "command"]);

  return {
    newPath: () => join(root, randomUUID()),
    options: {
      version: "1",
      workflows: testWorkflows,
      threads: 2,
      workerEntry: pathToFileURL(join(root, "worker.js")),
      databaseEntry: pathToFileURL(join(root, "database.js")),
    },

    /** Runs the workflow `total` in a child process. */
    start(directory, input) {
      const child = spawn(
        process.execPath,
        [join(root, "command.js"), directory, "total", JSON.stringify(input)],
        {
          stdio: ["ignore", "pipe", "inherit"],
        },
      );
      onTestFinished(() => void child.kill("SIGKILL"));
      const closed = once(child, "close");
      const command = {
        child,
        last: undefined,
        ended: closed.then(([status]) => ({ status, ...command.last })),
        kill: () => child.kill("SIGKILL") && closed,
        untilFinished: (count) =>
          waitUntil(() => command.last?.progress.stages[0]?.finished === count),
      };
      createInterface(child.stdout).on("line", (line) => (command.last = JSON.parse(line)));
      return command;
    },
  };
}
