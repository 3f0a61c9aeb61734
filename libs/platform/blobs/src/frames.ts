import { v1 } from "@metafactor/contracts";
import { createInputError, MetafactorError } from "@metafactor/errors";
import { createMatrix } from "@metafactor/matrix";
import { getTypeName } from "@metafactor/task";
import type { ByteChunks } from "./blob-store";
import { arrayTypes, getBytes, type FlatValue, type BinaryPart } from "./flatten";

export const FORMAT_VERSION = 1;
/** Small relative to a store's chunks, so that few frames span two chunks and need to be copied. */
const BLOCK_BYTES = 256 * 1024;

/**
 * Limits the buffer for one frame. A valid tree is smaller, since it fits in a JavaScript string.
 */
const MAX_FRAME_BYTES = 512 * 1024 * 1024;

/** Thrown when bytes do not encode a stored value. */
export class MalformedValueError extends Error {}

/**
 * Throws an input error for a newer format version, so that the blob is not discarded as corrupt.
 */
export function rejectNewerFormat(header: v1.ValueHeader.$Properties | null): void {
  const version = header?.formatVersion ?? 0;
  if (version <= FORMAT_VERSION) return;
  throw createInputError({
    message: `A stored value has the newer format ${version}, and this release of metafactor reads format ${FORMAT_VERSION}.`,
    remedy: "Upgrade metafactor.",
  });
}

/**
 * Converts an error from decoding a frame to `MalformedValueError`, unless it is a `MetafactorError`.
 */
export function toFrameError(cause: unknown): Error {
  if (cause instanceof MetafactorError) return cause;
  return new MalformedValueError((cause as Error).message, { cause });
}

export function* encodeFrames(flat: FlatValue): Generator<Uint8Array> {
  for (const frame of generateFrames(flat)) {
    const encoded = v1.ValueFrame.encode(frame, v1.ValueFrame.encode({}).fixed32(0)).finish();
    new DataView(encoded.buffer, encoded.byteOffset).setUint32(0, encoded.length - 4, true);
    yield encoded;
  }
}

function* generateFrames({ tree, parts }: FlatValue): Generator<v1.ValueFrame.$Properties> {
  yield { value: { formatVersion: FORMAT_VERSION, tree } };
  for (const part of parts) {
    const bytes = getBytes(part);
    if ("rowIds" in part) {
      yield { matrix: { rowIds: part.rowIds, columnIds: part.columnIds } };
      const rowBytes = part.columnIds.length * Float64Array.BYTES_PER_ELEMENT;
      const step = Math.ceil(BLOCK_BYTES / rowBytes) * rowBytes;
      for (let start = 0; start < bytes.length; start += step) {
        yield { rows: { firstRow: start / rowBytes, values: bytes.subarray(start, start + step) } };
      }
    } else {
      yield { array: { type: getTypeName(part), length: part.length } };
      for (let start = 0; start < bytes.length; start += BLOCK_BYTES) {
        yield { elements: bytes.subarray(start, start + BLOCK_BYTES) };
      }
    }
  }
}

/** Does not verify the content: the caller must compare its hash. */
export async function decodeFrames(chunks: ByteChunks): Promise<FlatValue> {
  let tree: string | undefined;
  const parts: BinaryPart[] = [];
  let unfilled: Uint8Array = new Uint8Array();

  for await (const encoded of splitFrames(chunks)) {
    try {
      const { value, matrix, array, rows, elements } = v1.ValueFrame.decode(encoded);
      const block = rows?.values ?? elements;
      if (block) {
        unfilled.set(block);
        unfilled = unfilled.subarray(block.length);
      } else if (value) {
        if (tree === undefined) rejectNewerFormat(value);
        if (value.formatVersion !== FORMAT_VERSION) {
          throw new Error(`its format is ${value.formatVersion}, not ${FORMAT_VERSION}`);
        }
        tree = value.tree;
      } else {
        const part = matrix ? createMatrix(matrix.rowIds, matrix.columnIds) : createArray(array);
        parts.push(part);
        unfilled = getBytes(part);
      }
    } catch (cause) {
      throw toFrameError(cause);
    }
  }
  if (tree === undefined || unfilled.length > 0) throw new MalformedValueError("it is truncated");
  return { tree, parts };
}

function createArray(header: v1.ArrayHeader.$Properties | null): BinaryPart {
  const ArrayType = arrayTypes.get(header?.type ?? "");
  if (!ArrayType) throw new Error("it has an unknown part");
  return new ArrayType(Number(header?.length));
}

export async function* splitFrames(chunks: ByteChunks): AsyncGenerator<Uint8Array> {
  let pendingChunks: Buffer[] = [];
  let inPrefix = true;
  let remainingByteCount = 4;
  for await (const chunk of chunks) {
    let rest = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    while (rest.length >= remainingByteCount) {
      const last = rest.subarray(0, remainingByteCount);
      const bytes = pendingChunks.length > 0 ? Buffer.concat([...pendingChunks, last]) : last;
      rest = rest.subarray(remainingByteCount);
      pendingChunks = [];
      if (!inPrefix) yield bytes;
      remainingByteCount = inPrefix ? bytes.readUInt32LE() : 4;
      if (remainingByteCount > MAX_FRAME_BYTES)
        throw new MalformedValueError("it has a frame of over 512 MiB");
      inPrefix = !inPrefix;
    }
    if (rest.length > 0) pendingChunks.push(rest);
    remainingByteCount -= rest.length;
  }
  if (!inPrefix || remainingByteCount < 4) throw new MalformedValueError("it is truncated");
}
