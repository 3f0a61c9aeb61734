import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, expect } from "vitest";

export const distDirectory = resolve(import.meta.dirname, "../../../../dist");

/**
 * Defaults a workspace command to one thread. Every thread loads and JIT-compiles the pipeline, which
 * takes more CPU time than a small analysis.
 */
function addThreadFlag(commandLine) {
  if (/--(threads|server|help)\b/.test(commandLine)) return commandLine;
  return commandLine.replace(/^(run|check|serve|project-stored)(?= )/, "$1 --threads 1");
}

/**
 * Returns helpers that run the built CLI in a temporary directory, which is removed in `afterAll`.
 */
export function createSandbox() {
  const directory = mkdtempSync(join(tmpdir(), "metafactor-test-"));
  const children = [];
  afterAll(() => {
    for (const child of children) child.kill("SIGKILL");
    rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
  });

  /** `commandLine` is split at spaces; `extraArguments` are passed unchanged. */
  const start = (commandLine, ...extraArguments) =>
    startWithNodeFlags([], commandLine, ...extraArguments);
  function startWithNodeFlags(flags, commandLine, ...extraArguments) {
    const parts = [
      ...flags,
      join(distDirectory, "metafactor.js"),
      ...addThreadFlag(commandLine).split(" "),
      ...extraArguments,
    ];
    const child = spawn(process.execPath, parts, { cwd: directory });
    children.push(child);
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
    }
    return {
      child,
      ended: once(child, "close").then(([status, signal]) => ({ status, signal, ...output })),
      async says(text) {
        while (!output.stderr.includes(text)) await once(child.stderr, "data");
      },
    };
  }
  const attempt = (...args) => start(...args).ended;
  async function succeed(...args) {
    const result = await attempt(...args);
    expect(result.status, result.stderr).toBe(0);
    return result;
  }
  /**
   * Makes the process send itself `signal` when it logs `line`; a signal from the parent could
   * arrive too late.
   */
  function signalAt(line, signal, commandLine) {
    const hook = `const { error } = console;
      console.error = (...parts) => {
        error(...parts);
        if (parts[0] === ${JSON.stringify(line)}) process.kill(process.pid, "${signal}");
      };`;
    return startWithNodeFlags(
      [`--import=data:text/javascript,${encodeURIComponent(hook)}`],
      commandLine,
    ).ended;
  }
  return { path: (...parts) => join(directory, ...parts), start, attempt, succeed, signalAt };
}

export function readTsv(path) {
  const bytes = readFileSync(path);
  const text = (path.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString();
  const [header, ...rows] = text
    .split("\n")
    .slice(0, -1)
    .map((line) => line.split("\t"));
  return {
    header,
    rows,
    ids: rows.map(([id]) => id),
    column: (name) => rows.map((row) => Number(row[header.indexOf(name)])),
    values: () => rows.flatMap((row) => row.slice(1).map(Number)),
  };
}

export function listFiles(directory) {
  return readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(directory, join(entry.parentPath, entry.name)))
    .sort();
}

/**
 * Asserts that two output directories are identical except for `summary.json`, which holds timings.
 */
export function expectSameResults(first, second) {
  expect(listFiles(second)).toEqual(listFiles(first));
  const differing = listFiles(first).filter(
    (path) => !readFileSync(join(first, path)).equals(readFileSync(join(second, path))),
  );
  expect(differing).toEqual(["summary.json"]);
}
