import type { ByteChunks } from "./blob-store";

const MAX_COALESCED_BYTES = 64 * 1024;

/** Coalesces small chunks, since each costs a message or a write and a value may have thousands. */
export async function* coalesceChunks(chunks: ByteChunks): AsyncGenerator<Uint8Array> {
  const pendingChunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of chunks) {
    if (bytes > 0 && bytes + chunk.length > MAX_COALESCED_BYTES) {
      yield Buffer.concat(pendingChunks.splice(0));
      bytes = 0;
    }
    if (chunk.length > MAX_COALESCED_BYTES) yield chunk;
    else {
      pendingChunks.push(chunk);
      bytes += chunk.length;
    }
  }
  if (bytes > 0) yield Buffer.concat(pendingChunks);
}
