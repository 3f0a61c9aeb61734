import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { syncPath } from "@metafactor/blobs";
import { unzipSync } from "fflate";
import pLimit from "p-limit";
import { emptyDatabase } from "./generated/empty-database";

/** Unpacks the prebuilt empty database. The rename makes this atomic, even after a power failure. */
export async function createDatabase(directory: string): Promise<void> {
  const temporaryDirectory = `${directory}-new`;
  await rm(temporaryDirectory, { recursive: true, force: true });
  const entries = Object.entries(unzipSync(Buffer.from(emptyDatabase, "base64")));
  const subdirectories = [
    "",
    ...entries.map(([name]) => name).filter((name) => name.endsWith("/")),
  ];
  for (const name of subdirectories)
    await mkdir(join(temporaryDirectory, name), { recursive: true, mode: 0o700 });

  const files = entries.filter(([name]) => !name.endsWith("/"));
  // The file count exceeds the default limit of macOS on open file descriptors.
  const limit = pLimit(64);
  await limit.map(files, ([name, bytes]) => writeFile(join(temporaryDirectory, name), bytes));
  await limit.map([...subdirectories, ...files.map(([name]) => name)], (name) =>
    syncPath(join(temporaryDirectory, name)),
  );
  await rename(temporaryDirectory, directory);
  await syncPath(dirname(directory));
}
