import { createReadStream } from "node:fs";
import { access, constants, readdir, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { createInputError } from "@metafactor/errors";
import { createTextDecoder, type DataFile, splitPathFragment } from "@metafactor/formats";
import { isInMemory } from "./in-memory";
import {
  type FileSource,
  type MatrixSource,
  getSourcePath,
  readSource,
  readWholeFile,
} from "./sources";

/** A matrix, a file, or the files of one study. */
export type ExpressionSource = MatrixSource | readonly FileSource[];

/** Opens a regular file as a stream. Any other source, such as a pipe, is buffered in memory. */
export async function openFile(source: MatrixSource, role: string): Promise<DataFile> {
  const name = getSourcePath(source);
  if (name === undefined) return readSource(source, role);
  const { path, part } = splitPathFragment(name);
  const stats = await access(path, constants.R_OK).then(
    () => stat(path),
    () => undefined,
  );
  const content = stats?.isFile()
    ? { open: () => createReadStream(path), size: stats.size }
    : await readSource(path, role);
  return { ...content, name, part };
}

export async function openExpression(source: ExpressionSource): Promise<DataFile[]> {
  const files = [];
  for (const item of (isFileList(source) ? source : [source]) as MatrixSource[]) {
    for (const fileSource of typeof item === "string" ? await expandPath(item) : [item]) {
      files.push(await openFile(fileSource, "expression"));
    }
  }
  if (files.length > 0) return files;
  throw createInputError({ message: "There is no expression file.", remedy: "Give one." });
}

function isFileList(source: unknown): boolean {
  const isValue = (item: unknown) => typeof item === "number" || Array.isArray(item);
  return Array.isArray(source) && !isInMemory(source) && !source.some(isValue);
}

/**
 * Expands `path` to file paths, which like `path` are relative to `base`. `*` matches any part of a
 * file name, and a cBioPortal meta file resolves to its data file.
 */
export async function expandPath(path: string, base = "."): Promise<string[]> {
  const [directory, name] = [dirname(path), basename(path)];
  if (/^meta_.*\.txt$/.test(name)) {
    // If the file is unreadable or too large for a meta file, its reader reports the error later.
    const text = await readWholeFile(resolve(base, path), "analysisBytes").then(
      (bytes) => createTextDecoder(bytes).decode(bytes),
      () => "",
    );
    const data = /^data_filename:[ \t]*(\S.*)$/m.exec(text)?.[1].trim();
    if (data) return [join(directory, basename(data))];
  }
  if (!name.includes("*")) return [path];
  const names = await readdir(resolve(base, directory)).catch((): string[] => []);
  const matches = names.filter(
    (entryName) => !entryName.startsWith(".") && matchesPattern(entryName, name.split("*")),
  );
  return matches.length > 0
    ? matches.sort().map((entryName) => join(directory, entryName))
    : [path];
}

function matchesPattern(name: string, [first, ...segments]: string[]): boolean {
  const last = segments.pop()!;
  let offset = first.length;
  const inOrder = segments.every(
    (segment) => (offset = name.indexOf(segment, offset)) >= 0 && (offset += segment.length) >= 0,
  );
  return (
    name.startsWith(first) && inOrder && name.endsWith(last) && offset <= name.length - last.length
  );
}
