// hyparquet reads page checksums but does not verify them.
import { crc32 } from "node:zlib";
import type { FileMetaData } from "hyparquet";
import { quoteCell } from "../text/numbers";

/** `compressed_page_size` and `crc`, of PageHeader in parquet.thrift. */
interface PageHeader {
  field_3?: number;
  field_4?: number;
}

/** Throws if the CRC-32 of a page's stored bytes differs from the checksum in its header. */
export async function verifyPages(bytes: Buffer, { row_groups }: FileMetaData): Promise<void> {
  const { deserializeTCompactProtocol } = await import("hyparquet/src/thrift.js");
  for (const { meta_data: chunk } of row_groups.flatMap(({ columns }) => columns)) {
    if (!chunk) continue;
    const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
    const pages = bytes.subarray(start, start + Number(chunk.total_compressed_size));
    const reader = { view: new DataView(pages.buffer, pages.byteOffset, pages.length), offset: 0 };
    while (reader.offset < pages.length) {
      const { field_3: size = -1, field_4: crc }: PageHeader = deserializeTCompactProtocol(reader);
      // Writers checksum either every page or none. The decoder detects other corruption.
      if (crc === undefined) break;
      const page = pages.subarray(reader.offset, (reader.offset += size));
      if (page.length !== size || crc32(page) !== crc >>> 0) {
        throw new Error(`the column ${quoteCell(chunk.path_in_schema[0])} fails its checksum`);
      }
    }
  }
}
