import { createHash } from "node:crypto";
import { readFile, rm, rmdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { z } from "zod";
import { isContainedPath } from "./write-files";

export const SUMMARY_PATH = "summary.json";

const summarySchema = z.object({
  files: z.array(z.object({ path: z.string(), sha256: z.string() })),
});

export function computeSha256(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}

/** Returns the files listed in the summary of a previous run in `directory`. */
export function readPreviousResults(
  directory: string,
): Promise<z.output<typeof summarySchema>["files"]> {
  return readFile(join(directory, SUMMARY_PATH), "utf8")
    .then((text) =>
      summarySchema.parse(JSON.parse(text)).files.filter(({ path }) => isContainedPath(path)),
    )
    .catch(() => []);
}

/** Removes a previous run's result files. A file that has been modified is kept, with a warning. */
export async function removeStaleResults(
  directory: string,
  stale: z.output<typeof summarySchema>["files"],
): Promise<string[]> {
  const warnings = [];
  for (const { path, sha256: expectedHash } of stale) {
    const file = join(directory, path);
    const bytes = await readFile(file).catch(() => undefined);
    if (!bytes) continue;
    if (computeSha256(bytes) !== expectedHash) {
      warnings.push(`${file} is from an earlier run. It has been edited, and so was not removed.`);
      continue;
    }
    await rm(file, { force: true });
    // `rmdir` fails, as intended, if the directory is not empty.
    if (dirname(path) !== ".") await rmdir(dirname(file)).catch(() => {});
  }
  return warnings;
}
