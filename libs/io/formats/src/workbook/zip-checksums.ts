// fflate does not verify entry checksums, and most corrupt entries still inflate without an error.
import { crc32 } from "node:zlib";
import { quoteCell } from "../text/numbers";

/** Signatures of the central directory's entries and of its end (APPNOTE.TXT, 4.3.12 and 4.3.16). */
const [ENTRY_SIGNATURE, END_SIGNATURE] = [0x02014b50, Buffer.from([0x50, 0x4b, 5, 6])];
const ZIP64_END = Buffer.from([0x50, 0x4b, 6, 6]);

/**
 * Throws if the CRC-32 of one of the decompressed `entries` differs from the one stored in `zip`.
 */
export function verifyEntries(zip: Buffer, entries: Record<string, Uint8Array>): void {
  let offset = zip.readUInt32LE(zip.lastIndexOf(END_SIGNATURE) + 16);
  if (offset === 0xffffffff) offset = Number(zip.readBigUInt64LE(zip.lastIndexOf(ZIP64_END) + 48));
  while (zip.readUInt32LE(offset) === ENTRY_SIGNATURE) {
    const [nameLength, extraLength, commentLength] = [28, 30, 32].map((field) =>
      zip.readUInt16LE(offset + field),
    );
    const name = zip.toString("utf8", offset + 46, offset + 46 + nameLength);
    if (Object.hasOwn(entries, name) && crc32(entries[name]) !== zip.readUInt32LE(offset + 16)) {
      throw new Error(`its part ${quoteCell(name)} fails its checksum`);
    }
    offset += 46 + nameLength + extraLength + commentLength;
  }
}
