import { execFile } from "node:child_process";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import type { ResourceUsage } from "./benchmark";

const SAMPLING_INTERVAL_MS = 200;

/** Calls `callback` with a temporary directory that contains `files`, and then removes it. */
export async function withTemporaryDirectory<T>(
  files: Record<string, string | Uint8Array>,
  callback: (directory: string) => Promise<T>,
): Promise<T> {
  const directory = await mkdtemp(join(tmpdir(), "metafactor-bench-"));
  try {
    for (const [name, content] of Object.entries(files)) {
      await writeFile(join(directory, name), content);
    }
    return await callback(directory);
  } finally {
    await rm(directory, { recursive: true });
  }
}

/** Runs `program` in `directory` under GNU time. The cost includes its child processes. */
export async function timeProgram(
  directory: string,
  program: string,
  args: string[],
): Promise<ResourceUsage> {
  const report = join(directory, "time.txt");
  const running = promisify(execFile)(
    "time",
    ["-o", report, "-f", "%U %S %e %M", program, ...args],
    {
      cwd: directory,
      env: { ...process.env, OMP_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: "1" },
      maxBuffer: Infinity,
    },
  );
  // GNU time reports only the largest process's memory, so sample the total of the process tree.
  let peakTotalBytes = 0;
  const sampler = setInterval(() => {
    readResidentBytes(String(running.child.pid)).then(
      (bytes) => (peakTotalBytes = Math.max(peakTotalBytes, bytes)),
      () => "A process or thread exited during the read, so this sample is skipped.",
    );
  }, SAMPLING_INTERVAL_MS);
  await running.finally(() => clearInterval(sampler));
  const [user, system, wall, kibibytes] = (await readFile(report, "utf8")).split(" ").map(Number);
  return {
    cpuSeconds: user + system,
    wallSeconds: wall,
    peakBytes: Math.max(peakTotalBytes, kibibytes * 1024),
  };
}

/** Returns the total resident set size of process `pid` and its descendants. */
async function readResidentBytes(pid: string): Promise<number> {
  const status = await readFile(`/proc/${pid}/status`, "utf8");
  let bytes = Number(/VmRSS:\s*(\d+)/.exec(status)?.[1] ?? 0) * 1024;
  for (const thread of await readdir(`/proc/${pid}/task`)) {
    const children = await readFile(`/proc/${pid}/task/${thread}/children`, "utf8");
    for (const child of children.match(/\d+/g) ?? []) bytes += await readResidentBytes(child);
  }
  return bytes;
}
