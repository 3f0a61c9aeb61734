import { execFile } from "node:child_process";
import { chmod, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { parseAddresses } from "@metafactor/api";
import {
  reserveFreePorts,
  type LocalStack,
  type StackOptions,
  startStack,
} from "@metafactor/stack";
import { openRemoteWorkspace, type Workspace } from "@metafactor/workspace";
import { build } from "esbuild";
import { withTemporaryDirectory } from "./program";

export interface BenchmarkContext {
  stack: LocalStack;
  directory: string;
  /** Runs the built CLI in `directory`, against the stack. */
  runRemote: (...args: string[]) => Promise<unknown>;
}

export function runCli(directory: string, args: string[], env = process.env): Promise<unknown> {
  return promisify(execFile)(process.execPath, [resolve("dist/metafactor.js"), ...args], {
    cwd: directory,
    env,
  });
}

/** Calls `callback` with a new stack, by default of the built services, and then stops it. */
export function withStack<T>(
  options: Partial<StackOptions>,
  callback: (bench: BenchmarkContext) => Promise<T>,
): Promise<T> {
  return withTemporaryDirectory({}, async (directory) => {
    await chmod(directory, 0o711);
    const [port] = await reserveFreePorts(1);
    const services = pathToFileURL("dist/services/");
    const stack = await startStack({
      directory: join(directory, "stack"),
      port,
      services,
      ...options,
    });
    const env = { ...process.env, METAFACTOR_TOKEN_FILE: stack.tokenFiles.write };
    const runRemote = (...args: string[]) =>
      runCli(directory, [...args, "--server", stack.address], env);
    return callback({ stack, directory, runRemote }).finally(stack.stop);
  });
}

/**
 * Calls `callback` with a client of a stack whose tasks are no-ops. `worker` names a file of
 * services-app.
 */
export async function withEchoStack<T>(
  worker: string,
  options: Partial<StackOptions>,
  callback: (server: Workspace, stack: LocalStack) => Promise<T>,
): Promise<T> {
  // Bundles are written inside node_modules, so that their external imports resolve.
  await mkdir("node_modules/.cache", { recursive: true });
  const bundleDirectory = await mkdtemp(resolve("node_modules/.cache/bench-"));
  const getSourcePath = (name: string) => join(import.meta.dirname, "services-app", `${name}.ts`);
  try {
    await build({
      entryPoints: { gateway: getSourcePath("gateway"), factor: getSourcePath(worker) },
      outdir: join(bundleDirectory, "services"),
      chunkNames: "../[name]-[hash]",
      bundle: true,
      splitting: true,
      packages: "external",
      format: "esm",
      platform: "node",
    });
    await writeFile(join(bundleDirectory, "package.json"), '{ "type": "module" }');
    const services = pathToFileURL(join(bundleDirectory, "services/"));
    return await withStack({ services, ...options }, async ({ stack }) => {
      const token = await readFile(stack.tokenFiles.write, "utf8");
      const server = await openRemoteWorkspace({ addresses: parseAddresses(stack.address), token });
      return callback(server, stack).finally(server.close);
    });
  } finally {
    await rm(bundleDirectory, { recursive: true });
  }
}

export interface ElapsedTimes {
  wall: number;
  /** CPU seconds of this process and its descendants: the client, services and servers. */
  cpu: number;
}

export async function measureSeconds(callback: () => Promise<unknown>): Promise<ElapsedTimes> {
  const [cpu, start] = [await readCpuSeconds("self"), performance.now()];
  await callback();
  return { wall: (performance.now() - start) / 1000, cpu: (await readCpuSeconds("self")) - cpu };
}

/** Returns the CPU seconds of process `pid` and its descendants. */
export async function readCpuSeconds(pid: string): Promise<number> {
  // Ignore read errors: an exited process's CPU time is included in its parent's.
  const readProcFile = (file: string) => readFile(`/proc/${pid}/${file}`, "utf8").catch(() => "");
  const [numericPid, ...fields] = (await readProcFile("stat")).split(/ \(.*\) | /);
  const ticksPerSecond = 100;
  let seconds = fields
    .slice(11, 15)
    .reduce((sum, ticks) => sum + Number(ticks) / ticksPerSecond, 0);
  for (const child of (await readProcFile(`task/${numericPid}/children`)).match(/\d+/g) ?? []) {
    seconds += await readCpuSeconds(child);
  }
  return seconds;
}

export function computeMedianTimes(times: ElapsedTimes[]): ElapsedTimes {
  const getMedian = (key: keyof ElapsedTimes) =>
    times.map((measurement) => measurement[key]).sort((a, b) => a - b)[times.length >> 1];
  return { wall: getMedian("wall"), cpu: getMedian("cpu") };
}

export async function readResidentMebibytes(pid: number): Promise<number> {
  return Number(/VmRSS:\s*(\d+)/.exec(await readFile(`/proc/${pid}/status`, "utf8"))![1]) / 1024;
}
