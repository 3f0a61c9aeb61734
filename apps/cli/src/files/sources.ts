import { open } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { types } from "node:util";
import { createInputError } from "@metafactor/errors";
import {
  INPUT_LIMITS,
  type NamedBytes,
  createLimitError,
  splitPathFragment,
} from "@metafactor/formats";
import { isInMemory, type MatrixInput, type TableRow, encodeTable } from "./in-memory";

/** A path, a `file:` URL, or a file's content, with or without its name. */
export type FileSource = string | URL | Uint8Array | ArrayBuffer | NamedBytes;
/** In-memory values have the same rows and columns as the equivalent file. */
export type MatrixSource = FileSource | MatrixInput | readonly TableRow[];

const READ_ERRORS: Partial<Record<string, [message: string, remedy: string]>> = {
  ENOENT: ["There is no such file.", "Correct the path."],
  ENOTDIR: ["There is no such file.", "Correct the path."],
  EISDIR: ["This is a directory.", "Give the path of a file."],
  EACCES: ["The file is not readable.", "Change its permissions."],
};

/** Returns the file path of `source`, or undefined if it is in memory. */
export function getSourcePath(source: unknown): string | undefined {
  if (typeof source === "string") return source;
  if (!(source instanceof URL)) return undefined;
  if (source.protocol === "file:") return fileURLToPath(source) + decodeURIComponent(source.hash);
  const remedy = "Download it, and give its path or its bytes.";
  throw createInputError({ file: source.href, message: "Only a file: URL can be read.", remedy });
}

type SizeLimit = "bufferedBytes" | "analysisBytes";

/** Reads a file or a pipe into one buffer. Throws an input error if it exceeds `INPUT_LIMITS[limit]`. */
export async function readWholeFile(
  path: string,
  limit: SizeLimit = "bufferedBytes",
): Promise<Buffer> {
  await using handle = await open(path);
  const stats = await handle.stat();
  if (stats.size > INPUT_LIMITS[limit]) throw createLimitError(INPUT_LIMITS, limit, path);
  if (stats.isFile()) return await handle.readFile();
  // A pipe has no size until it ends.
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of handle.createReadStream({
    autoClose: false,
  }) as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > INPUT_LIMITS[limit])
      throw createLimitError(INPUT_LIMITS, limit, path);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Reads `source` into memory. `role` is the file name used for a source that has none. */
export async function readSource(
  source: MatrixSource,
  role: string,
  limit: SizeLimit = "bufferedBytes",
): Promise<NamedBytes> {
  const path = getSourcePath(source);
  if (path === undefined) {
    const content = getContent(source, role);
    if (content.bytes.length > INPUT_LIMITS[limit])
      throw createLimitError(INPUT_LIMITS, limit, content.name);
    return content;
  }
  try {
    return { name: path, bytes: await readWholeFile(splitPathFragment(path).path, limit) };
  } catch (error) {
    const description = READ_ERRORS[String((error as NodeJS.ErrnoException).code)];
    throw description
      ? createInputError({ file: path, message: description[0], remedy: description[1] })
      : error;
  }
}

/** `source` is validated at run time, since a JavaScript caller may pass any value. */
function getContent(source: unknown, role: string): NamedBytes {
  if (isInMemory(source)) return { name: role, bytes: encodeTable(source, role) };
  const hasBytes = typeof source === "object" && source !== null && "bytes" in source;
  const { name, bytes } = hasBytes
    ? (source as Record<string, unknown>)
    : { name: role, bytes: source };
  const file = typeof name === "string" ? name : role;
  if (types.isUint8Array(bytes)) return { name: file, bytes };
  if (types.isArrayBuffer(bytes)) return { name: file, bytes: new Uint8Array(bytes) };
  throw createInputError({
    file,
    message: Array.isArray(source)
      ? "An array of values has no ids."
      : "This is neither a file nor a table.",
    remedy:
      "Give a path, a file: URL, a file's bytes, { rowIds, columnIds, values }, or an object for each row.",
  });
}
