import { createInputError, MetafactorError } from "@metafactor/errors";

export type ByteChunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** A content-addressed store of encoded values. Chunk boundaries are arbitrary. */
export interface BlobStore {
  has(hash: string): Promise<boolean>;
  read(hash: string): AsyncIterable<Uint8Array>;
  /** Stores `chunks` atomically. A gateway deletes the blob when it deletes the task `taskId`. */
  write(hash: string, chunks: ByteChunks, taskId?: string): Promise<void>;
  /** Deletes the blob if it fails verification, so that it is recomputed or uploaded again. */
  deleteIfCorrupt(hash: string): Promise<void>;
}

/** A `BlobStore` with the deletion and listing operations that only a gateway uses. */
export interface ManagedBlobStore extends BlobStore {
  /** Returns the number of bytes freed, or undefined if the blob does not exist. */
  remove(hash: string): Promise<number | undefined>;
  list(): AsyncIterable<{ hash: string; written: Date }>;
}

export function isHash(text: string): boolean {
  return /^[0-9a-f]{64}$/.test(text);
}

/** Validates `hash`. Every client-supplied hash must pass this before use in a path or URL. */
export function checkHash(hash: string): string {
  if (isHash(hash)) return hash;
  throw createInputError({ message: `${JSON.stringify(hash)} is not the hash of a stored value.` });
}

/** Returns the distinct hashes of the `Ref`s in compact `json`. */
export function findReferencedHashes(json: string): string[] {
  return [...new Set(json.match(/(?<="blob":")[0-9a-f]{64}(?=")/g))];
}

export function createMissingBlobError(hash: string): MetafactorError {
  const message = `The stored value ${hash} is missing.`;
  return new MetafactorError("not-found", [
    { message, remedy: "Run the command again to replace it." },
  ]);
}

/** Matches by code and message, so that it also recognizes a deserialized error. */
export function isMissingBlobError(error: unknown): error is MetafactorError {
  return (
    error instanceof MetafactorError &&
    error.code === "not-found" &&
    error.message.startsWith("The stored value ")
  );
}
