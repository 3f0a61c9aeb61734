import {
  access,
  constants,
  mkdir,
  mkdtempDisposable,
  realpath,
  rename,
  stat,
  writeFile,
} from "node:fs/promises";
import { dirname, isAbsolute, join, normalize, resolve, sep } from "node:path";
import { createInputError } from "@metafactor/errors";

export interface OutputFile {
  /** Relative to the output directory. */
  path: string;
  text: Iterable<string> | string | Uint8Array;
}

/**
 * Throws an input error unless `directory` is writable or can be created. Call it before computing.
 */
export async function requireWritableDirectory(directory: string): Promise<void> {
  let nearest = resolve(directory);
  let stats;
  while (!(stats = await stat(nearest).catch(() => undefined))) nearest = dirname(nearest);
  const isWritable = await access(nearest, constants.W_OK).then(
    () => true,
    () => false,
  );
  if (stats.isDirectory() && isWritable) return;
  throw createInputError({
    file: nearest,
    message: stats.isDirectory() ? "This directory is not writable." : "This is not a directory.",
    remedy: "Give another --out.",
  });
}

export function isContainedPath(path: string): boolean {
  return !isAbsolute(path) && !normalize(path).split(sep).includes("..");
}

/**
 * Writes all `files` to a staging directory and then renames them in order, so that no truncated
 * file is ever visible. Throws if one would overwrite a path in `inputs`.
 */
export async function writeFiles(
  directory: string,
  files: OutputFile[],
  inputs: string[] = [],
): Promise<void> {
  const resolveRealPath = (path: string) => realpath(path).catch(() => resolve(path));
  const inputPaths = new Set(await Promise.all(inputs.map(resolveRealPath)));
  for (const { path } of files) {
    if (!isContainedPath(path))
      throw new Error(`The result ${path} is outside the output directory.`);
    const file = join(directory, path);
    if (!inputPaths.has(await resolveRealPath(file))) continue;
    const message = "A result would replace this input.";
    throw createInputError({ file, message, remedy: "Give another --out." });
  }

  await mkdir(directory, { recursive: true });
  await using staging = await mkdtempDisposable(join(directory, ".unfinished-"));
  for (const [index, { path, text }] of files.entries()) {
    await writeFile(join(staging.path, String(index)), text);
    await mkdir(dirname(join(directory, path)), { recursive: true });
  }
  for (const [index, { path }] of files.entries()) {
    await rename(join(staging.path, String(index)), join(directory, path));
  }
}
