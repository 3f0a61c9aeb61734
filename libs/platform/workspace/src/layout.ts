import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createInputError, isDiskFull, MetafactorError } from "@metafactor/errors";

/** Increment this when the layout, the blob format or PGlite's major Postgres version changes. */
const LAYOUT_VERSION = 1;
const MARKER_FILE = "metafactor-format";
const RESERVED_NAMES = ["blobs", "database", "database-lock", "database-new", "lock", "scratch"];

export function isWorkspace(directory: string): boolean {
  return existsSync(join(directory, MARKER_FILE));
}

/** Initializes a workspace in `directory`. Throws if that could overwrite the user's files. */
export async function prepareWorkspaceDirectory(directory: string): Promise<void> {
  const createError = (message: string, remedy: string) =>
    createInputError({ file: directory, message, remedy });
  const throwOpenError = (error: Error): never => {
    if (isDiskFull(error)) {
      const message = `The workspace cannot be opened, because the disk is full (${error.message}).`;
      const remedy = "Free disk space, or pass a --workspace on another disk.";
      throw new MetafactorError("unavailable", [{ file: directory, message, remedy }], {
        cause: error,
      });
    }
    throw createError(
      `The workspace cannot be opened (${error.message}).`,
      "Use a directory that you can write to.",
    );
  };
  const path = join(directory, MARKER_FILE);

  await mkdir(directory, { recursive: true, mode: 0o700 }).catch(throwOpenError);
  const conflictingName = RESERVED_NAMES.find((name) => existsSync(join(directory, name)));
  if (conflictingName && !existsSync(path)) {
    throw createError(
      `The directory is not a workspace, and already contains "${conflictingName}".`,
      "Use a new or empty directory.",
    );
  }

  // Keeps patient data out of git. A non-empty directory belongs to the user, and is not ignored.
  if ((await readdir(directory).catch(throwOpenError)).length === 0) {
    const ignorePath = join(directory, ".gitignore");
    await writeFile(ignorePath, "*\n").catch(async (error: Error) => {
      // A full disk leaves an empty file, which the next call would treat as the user's.
      await rm(ignorePath, { force: true }).catch(() => {});
      throwOpenError(error);
    });
  }

  // Append mode creates the file without truncating one that another command has just written.
  const text = await readFile(path, { encoding: "utf8", flag: "a+" }).catch(throwOpenError);
  if (text === "") {
    return writeFile(path, `${LAYOUT_VERSION}\n`, { flag: "r+", flush: true }).catch(
      throwOpenError,
    );
  }
  const storedVersion = Number(text);
  if (storedVersion !== LAYOUT_VERSION) {
    throw createError(
      `The workspace has format ${storedVersion}, and this release of metafactor reads format ${LAYOUT_VERSION}.`,
      "Upgrade metafactor, or use another workspace.",
    );
  }
}

/** Empties the scratch directory and returns its path. Only the lock's owner may call this. */
export async function clearScratchDirectory(directory: string): Promise<string> {
  const scratch = join(directory, "scratch");
  await rm(scratch, { recursive: true, force: true });
  await mkdir(scratch, { recursive: true, mode: 0o700 });
  return scratch;
}
