import { createHash } from "node:crypto";

/** A deterministic source of bits for seeding a generator. */
export function createBitSource() {
  let count = 0;
  return { drawBits: () => createHash("sha256").update(String(count++)).digest().readInt32LE() };
}
