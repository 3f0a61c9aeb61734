// Binary formats that are recognised only to name them in an error.
import { createInputError } from "@metafactor/errors";

const R_EXPORT = 'write.table(x, "data.tsv", sep = "\\t")';

/** Each signature is matched against a file's first bytes, after gunzip, decoded as Latin-1. */
const UNSUPPORTED_FORMATS: [signature: RegExp, description: string, remedy: string][] = [
  [
    /^\xd0\xcf.\xe0\xa1\xb1/,
    "an .xls workbook, or one with a password",
    "Save it as .xlsx, without one.",
  ],
  [/^.{257}ustar[\0 ]/s, "a tar archive", "Unpack it, and name the files in it."],
  [/^\xfd7zXZ\0/, "compressed with xz", "Decompress it with `xz -dc FILE > OUTPUT`."],
  [/^BZh[1-9]1AY&SY/, "compressed with bzip2", "Decompress it with `bzip2 -dc FILE > OUTPUT`."],
  [/^\(\xb5\/\xfd/, "compressed with Zstandard", "Decompress it with `zstd -dc FILE > OUTPUT`."],
  [/^7z\xbc\xaf/, "a 7-Zip archive", "Extract it with `7z x FILE`."],
  [/^Rar!\p{Cc}{2}/u, "a RAR archive", "Extract it with `unrar x FILE`."],
  [
    /^RD[ABX][23]\n[ABX]\n/,
    "R data, written by `save`",
    `Convert it in R: \`x <- get(load("FILE")); ${R_EXPORT}\`.`,
  ],
  [
    /^(X\n\0\0\0|B\n.\0\0\0|A\n[23]\n\d+\n)/,
    "R data, written by `saveRDS`",
    `Convert it in R: \`x <- readRDS("FILE"); ${R_EXPORT}\`.`,
  ],
  [
    /^(ARROW1|FEA1)\0\0/,
    "an Arrow (Feather) file",
    'Convert it in Python: `pandas.read_feather("FILE").to_parquet("data.parquet")`.',
  ],
  [
    /^\x80\p{Cc}/u,
    "a Python pickle",
    'Convert it in Python: `pandas.read_pickle("FILE").to_parquet("data.parquet")`.',
  ],
  [/^\x93NUMPY/, "a NumPy array", "Save it as TSV, with feature ids and sample ids."],
  [/^MATLAB \d\.\d MAT-file/, "a MATLAB file", "Export it as CSV with `writetable`."],
  [/^\$FL[23]@/, "an SPSS file", "Export it as CSV."],
  [/^<stata_dta>/, "a Stata file", "Export it as CSV with `export delimited`."],
  [/^%PDF-/, "a PDF document", "Give the table as TSV, CSV or .xlsx."],
];

/** Throws if `head`, the first bytes of `file`, has the signature of a format that has no reader. */
export function rejectUnsupportedFormat(file: string, head: Uint8Array): void {
  const text = Buffer.from(head.subarray(0, 512)).toString("latin1");
  for (const [signature, description, remedy] of UNSUPPORTED_FORMATS) {
    if (signature.test(text))
      throw createInputError({ file, message: `This is ${description}.`, remedy });
  }
}
