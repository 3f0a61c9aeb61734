import { MetafactorError } from "@metafactor/errors";
import type { Ref } from "@metafactor/task";
import type { BlobStore, ByteChunks } from "./blob-store";
import {
  getBytes,
  flattenValue,
  type FlatValue,
  computeValueHash,
  unflattenValue,
} from "./flatten";
import { decodeFrames, encodeFrames, MalformedValueError } from "./frames";
import { coalesceChunks } from "./coalesce-chunks";

export async function saveValue<T>(store: BlobStore, value: T): Promise<Ref<T>> {
  const flat = flattenValue(value);
  const blob = computeValueHash(flat);
  if (!(await store.has(blob))) await store.write(blob, coalesceChunks(encodeFrames(flat)));
  return { blob };
}

export async function loadValue<T>(store: BlobStore, ref: Ref<T>): Promise<T> {
  return (await loadValueWithSize(store, ref.blob)).value as T;
}

/** Returns the value with an estimate of its memory size in bytes. */
export async function loadValueWithSize(store: BlobStore, hash: string) {
  const flat = await decodeChecked(hash, store.read(hash));
  if (flat instanceof MalformedValueError) {
    await store.deleteIfCorrupt(hash);
    const message = `The stored value ${hash} is damaged: ${flat.message}.`;
    const remedy = "It has been discarded. Run the command again to replace it.";
    throw new MetafactorError("corrupt", [{ message, remedy }]);
  }
  const bytesPerCharacter = 4;
  const bytesPerId = 40;
  let bytes = flat.tree.length * bytesPerCharacter;
  for (const part of flat.parts) {
    bytes += getBytes(part).length;
    if ("rowIds" in part) bytes += (part.rowIds.length + part.columnIds.length) * bytesPerId;
  }
  return { value: unflattenValue(flat), bytes };
}

/** Returns a `MalformedValueError` if the bytes are invalid, and throws only if they cannot be read. */
async function decodeChecked(
  hash: string,
  chunks: ByteChunks,
): Promise<FlatValue | MalformedValueError> {
  try {
    const flat = await decodeFrames(chunks);
    return computeValueHash(flat) === hash
      ? flat
      : new MalformedValueError("its content does not match its hash");
  } catch (error) {
    if (error instanceof MalformedValueError) return error;
    throw error;
  }
}
