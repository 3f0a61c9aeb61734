import { readChunks } from "./stream/bytes";
import type { FileFormat } from "./format";
import { createTextDecoder } from "./stream/text";
import type { DataFile } from "./types";
import { rejectUnsupportedFormat } from "./unsupported-formats";

const HEAD_BYTES = 1 << 16;

/**
 * The signature of each format, from its specification, as decoded text: U+FFFD replaces a byte
 * that is not valid UTF-8. The patterns allow for quotes and cells added by a spreadsheet.
 */
const SIGNATURES: [FileFormat, RegExp][] = [
  ["xlsx", /^PK(?![\t\r\n])\p{Cc}{2}/u],
  ["h5ad", /^\uFFFDHDF/],
  ["parquet", /^PAR1(?![\t\r\n])\p{Cc}/u],
  ["cel", /^(\[CEL\]|@\0\0\0|;\p{Cc}\0\0\0)/u],
  ["cdf", /^(\[CDF\]|C\0\0\0\p{Cc}\0\0\0)/u],
  // A table extracted from a series matrix may contain these keys, but only in its header row.
  [
    "series-matrix",
    /^"?!(Series|Sample)_\w+"?[\t,;].*[\r\n][\s,;]*^"?!|^"?!series_matrix_table_begin/m,
  ],
  ["soft", /^\^(DATABASE|SERIES|PLATFORM|SAMPLE|DATASET|Annotation)\b/im],
  ["gct", /^"?#1\.[23]"?[\t,; ]*$/m],
  ["res", /^"?Description"?[\t,;]"?Accession"?[\t,;]/],
  ["cls", /^(\d+[ \t]+\d+[ \t]+1\s*[\r\n]#|#numeric\s)/],
];

/** Detects the format of `file` from its first bytes. Defaults to a delimited table. */
export async function detectFormat(file: DataFile): Promise<FileFormat> {
  let bytes = Buffer.alloc(0);
  // Read errors are ignored here: the format's reader reports them with a line number.
  try {
    for await (const chunk of readChunks(file)) {
      bytes = Buffer.concat([bytes, chunk]).subarray(0, HEAD_BYTES);
      if (bytes.length === HEAD_BYTES) break;
    }
  } catch {
    return "table";
  }
  rejectUnsupportedFormat(file.name, bytes);
  const head = createTextDecoder(bytes).decode(bytes).trimStart();
  return SIGNATURES.find(([, signature]) => signature.test(head))?.[0] ?? "table";
}
