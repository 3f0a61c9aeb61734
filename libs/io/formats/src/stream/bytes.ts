import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { createInputError, MetafactorError } from "@metafactor/errors";
import { createLimitError, type InputLimits } from "../limits";
import type { DataFile } from "../types";

const CHUNK_BYTES = 1 << 16;

/**
 * Yields the decompressed content of `file` in chunks. `getLine` gives the line number for errors.
 */
export async function* readChunks(
  file: DataFile,
  getLine?: () => number,
): AsyncGenerator<Uint8Array> {
  if (!(await isGzip(file))) return yield* readRawChunks(file);
  try {
    const gunzip = createGunzip({ chunkSize: CHUNK_BYTES });
    // A failure of either stream ends the iteration with its error.
    yield* pipeline(Readable.from(readRawChunks(file)), gunzip, () => {});
  } catch (error) {
    if (!String((error as { code?: unknown }).code).startsWith("Z_")) throw error;
    const message = "The gzip data is truncated or corrupt.";
    throw createInputError({
      file: file.name,
      line: getLine?.(),
      message,
      remedy: CORRUPT_FILE_REMEDY,
    });
  }
}

async function* readRawChunks(file: DataFile): AsyncGenerator<Uint8Array, void> {
  for await (const bytes of "open" in file ? file.open() : [file.bytes]) {
    for (let offset = 0; offset < bytes.length; offset += CHUNK_BYTES)
      yield bytes.subarray(offset, offset + CHUNK_BYTES);
  }
}

async function isGzip(file: DataFile): Promise<boolean> {
  for await (const chunk of readRawChunks(file)) return chunk[0] === 0x1f && chunk[1] === 0x8b;
  return false;
}

/** Throws if the size of `file` is known and exceeds `limits[limit]`. */
export function checkFileSize(file: DataFile, limits: InputLimits, limit: keyof InputLimits): void {
  if ("open" in file && (file.size ?? 0) > limits[limit])
    throw createLimitError(limits, limit, file.name);
}

/** Reads the entire content of `file`, for formats that need random access. */
export async function readAllBytes(
  file: DataFile,
  limits: InputLimits,
  storedLimit: "bytes" | "unpacked" = "bytes",
): Promise<Buffer> {
  const isCompressed = await isGzip(file);
  const limit = isCompressed ? "unpacked" : storedLimit;
  checkFileSize(file, limits, limit);
  if ("bytes" in file && !isCompressed) {
    if (file.bytes.length > limits[limit]) throw createLimitError(limits, limit, file.name);
    return Buffer.from(file.bytes.buffer, file.bytes.byteOffset, file.bytes.length);
  }
  const chunks = [];
  let size = 0;
  for await (const chunk of readChunks(file)) {
    if ((size += chunk.length) > limits[limit]) throw createLimitError(limits, limit, file.name);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

const CORRUPT_FILE_REMEDY = "Copy or download the file again.";

export function createCorruptFileError(
  file: string,
  reason: string,
  line?: number,
): MetafactorError {
  return createInputError({
    file,
    line,
    message: `This file is truncated or corrupt: ${reason}.`,
    remedy: CORRUPT_FILE_REMEDY,
  });
}

/** Runs `parse`, a third-party parser, and rethrows its errors as input errors about `file`. */
export async function wrapParserErrors<T>(file: string, parse: () => T | Promise<T>): Promise<T> {
  try {
    return await parse();
  } catch (error) {
    if (error instanceof MetafactorError) throw error;
    const reason = error instanceof Error ? error.message : String(error);
    throw createCorruptFileError(file, reason.split("\n")[0].slice(0, 200).replace(/[.:]$/, ""));
  }
}
