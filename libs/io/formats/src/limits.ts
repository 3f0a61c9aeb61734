import { createInputError, type MetafactorError } from "@metafactor/errors";

export const INPUT_LIMITS = {
  /** Bytes of text in a file, after decompression. */
  bytes: 4_000_000_000,
  /** Bytes in a workbook or binary file that is decompressed in memory. */
  unpacked: 500_000_000,
  /**
   * Bytes in a file that is read into one buffer: 2 GiB, the Node.js maximum for one read or hash
   * update.
   */
  bufferedBytes: 2 ** 31 - 1,
  /** Bytes in an analysis file: enough for the maximum length in any encoding. */
  analysisBytes: 1_000_000,
  lines: 2_000_000,
  lineLength: 4_000_000,
  columns: 100_000,
  matrixCells: 250_000_000,
  tableCells: 10_000_000,
  /** Timeout in seconds for decoding one batch of Parquet columns. */
  decoding: 20,
};

export type InputLimits = typeof INPUT_LIMITS;

const SUBSET_REMEDY = "Keep only the rows and columns that the analysis needs.";
const LIMIT_MESSAGES: Record<keyof InputLimits, [unit: string, remedy: string]> = {
  bytes: ["bytes in a file", SUBSET_REMEDY],
  unpacked: ["bytes in an unpacked workbook or binary file", "Save it as text, or unpack it."],
  bufferedBytes: [
    "bytes (2 GiB) in a file that is read whole",
    "Compress a text file with gzip, or keep only the rows and columns that the analysis needs.",
  ],
  analysisBytes: [
    "bytes in an analysis file",
    "Check that this is the analysis file, and keep data in files of their own.",
  ],
  lines: ["lines in a file", SUBSET_REMEDY],
  lineLength: [
    "characters in a line",
    "Check for missing line breaks, or a quote that is not closed.",
  ],
  columns: ["columns", "Put features in rows, and check for missing line breaks."],
  matrixCells: ["cells in a matrix", SUBSET_REMEDY],
  tableCells: ["cells in a text table", SUBSET_REMEDY],
  decoding: [
    "seconds to decode a few Parquet columns",
    "It is probably corrupt: copy or write it again.",
  ],
};

export function createLimitError(
  limits: InputLimits,
  limit: keyof InputLimits,
  file: string,
  line?: number,
): MetafactorError {
  const [unit, remedy] = LIMIT_MESSAGES[limit];
  const count = limits[limit].toLocaleString("en");
  return createInputError({
    file,
    line,
    message: `This exceeds the limit of ${count} ${unit}.`,
    remedy,
  });
}
