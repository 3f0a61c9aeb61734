import { createHash } from "node:crypto";
import { v1 } from "@metafactor/contracts";
import { createInputError, MetafactorError } from "@metafactor/errors";
import {
  type BlobStore,
  type ByteChunks,
  isMissingBlobError,
  type ManagedBlobStore,
} from "./blob-store";
import { arrayTypes } from "./flatten";
import {
  FORMAT_VERSION,
  toFrameError,
  MalformedValueError,
  rejectNewerFormat,
  splitFrames,
} from "./frames";
import { coalesceChunks } from "./coalesce-chunks";

/** Wraps `store` so that `write` verifies the hash and size of each untrusted upload. */
export function withWriteVerification(store: BlobStore, maxBytes = Infinity): BlobStore {
  async function* limitSize(chunks: ByteChunks) {
    let bytes = 0;
    for await (const chunk of chunks) {
      if ((bytes += chunk.length) > maxBytes) {
        throw createInputError({
          message: `An upload exceeds the server's limit of ${maxBytes / 1024 / 1024} MiB.`,
          remedy: "Compress the file, or raise METAFACTOR_MAX_UPLOAD_MIB on the gateway.",
        });
      }
      yield chunk;
    }
  }
  return {
    has: (hash) => store.has(hash),
    read: (hash) => store.read(hash),
    deleteIfCorrupt: (hash) => store.deleteIfCorrupt(hash),
    write: (hash, chunks) =>
      store
        .write(hash, coalesceChunks(verifyFrames(hash, limitSize(chunks))))
        .catch((error: unknown) => {
          if (!(error instanceof MalformedValueError)) throw error;
          const message = `The upload of ${hash} was rejected: ${error.message}.`;
          throw new MetafactorError("corrupt", [{ message, remedy: "Upload it again." }]);
        }),
  };
}

export async function deleteIfCorrupt(store: ManagedBlobStore, hash: string): Promise<void> {
  try {
    const frames = verifyFrames(hash, store.read(hash));
    while (!(await frames.next()).done);
  } catch (error) {
    if (error instanceof MalformedValueError) await store.remove(hash);
    else if (!isMissingBlobError(error)) throw error;
  }
}

/**
 * Yields the frames of `chunks`, buffering one at a time, and finally throws unless they match
 * `hash`.
 */
async function* verifyFrames(hash: string, chunks: ByteChunks): AsyncGenerator<Uint8Array> {
  const digest = createHash("sha256");
  /** The bytes remaining in the current part. Undefined until the value header has been read. */
  let remainingByteCount: number | undefined;

  function verifyFrame({ value, matrix, array, rows, elements }: v1.ValueFrame): void {
    const block = rows?.values ?? elements;
    const size = arrayTypes.get(array?.type ?? "")?.BYTES_PER_ELEMENT;
    if (remainingByteCount === undefined) {
      rejectNewerFormat(value);
      // The hash input delimits the tree with a newline, so one inside it could cause a collision.
      if (value?.formatVersion !== FORMAT_VERSION || value.tree?.includes("\n")) {
        throw new Error(`it does not begin as a value of format ${FORMAT_VERSION}`);
      }
      digest.update(`${value.tree ?? ""}\n`);
      remainingByteCount = 0;
    } else if (block && block.length <= remainingByteCount) {
      digest.update(block);
      remainingByteCount -= block.length;
    } else if (block || value || remainingByteCount > 0) {
      throw new Error("its frames are out of order");
    } else if (matrix) {
      const { rowIds = [], columnIds = [] } = matrix;
      digest.update(`${JSON.stringify([rowIds, columnIds])}\n`);
      remainingByteCount = rowIds.length * columnIds.length * Float64Array.BYTES_PER_ELEMENT;
    } else if (array && size) {
      digest.update(`${JSON.stringify([array.type, Number(array.length)])}\n`);
      remainingByteCount = Number(array.length) * size;
    } else throw new Error("it has an unknown part");
  }

  for await (const frame of splitFrames(chunks)) {
    try {
      verifyFrame(v1.ValueFrame.decode(frame));
    } catch (cause) {
      throw toFrameError(cause);
    }
    const prefix = Buffer.alloc(4);
    prefix.writeUInt32LE(frame.length);
    yield* [prefix, frame];
  }
  if (remainingByteCount !== 0) throw new MalformedValueError("it is truncated");
  if (digest.digest("hex") !== hash)
    throw new MalformedValueError("its content does not match its hash");
}
