// Reads a file of any format as expression, as a sample table or as a feature table.
import { createInputError } from "@metafactor/errors";
import { createRange } from "@metafactor/matrix";
import { readCel } from "./affymetrix/cel";
import { readCls } from "./broad/cls";
import { readGct, readRes } from "./broad/gct";
import { isHtseq, readTableWithHeader, readHtseq } from "./text/counts";
import { type ExpressionFormat, type FileFormat, deriveSampleId } from "./format";
import { readPlatforms } from "./geo/platforms";
import { readSeriesHeader, readSeriesMatrix } from "./geo/series-matrix";
import { scanSoft } from "./geo/soft";
import { readSoftExpression, buildSoftSampleTable } from "./geo/soft-expression";
import { readH5ad } from "./anndata/h5ad";
import { detectFormat } from "./detect-format";
import { INPUT_LIMITS, type InputLimits } from "./limits";
import { readParquetMatrix } from "./parquet/parquet";
import { readTable } from "./read-table";
import { closeTextSource, createTextSource } from "./stream/text";
import type { DataFile, NumericTable, TextFilter, TextTable } from "./types";
import { readSheetText } from "./workbook/xlsx";

type Reader = (
  file: DataFile,
  limits: InputLimits,
  allowsText?: TextFilter,
) => Promise<NumericTable | NumericTable[]>;

const createRejectingReader = (message: string, remedy: string) => (file: DataFile) =>
  Promise.reject(createInputError({ file: file.name, message, remedy }));

const READERS: Record<FileFormat, Reader> = {
  table: (file, limits, allowsText) =>
    readTableWithHeader(createTextSource(file, limits), limits, allowsText),
  xlsx: async (file, limits, allowsText) =>
    readTableWithHeader(await readSheetText(file, limits), limits, allowsText),
  "series-matrix": readSeriesMatrix,
  soft: readSoftExpression,
  gct: readGct,
  res: readRes,
  htseq: readHtseq,
  h5ad: readH5ad,
  parquet: readParquetMatrix,
  async cel(file, limits) {
    const values = Float64Array.from((await readCel(file, limits)).intensities);
    const columnIds = [file.label ?? deriveSampleId(file.name)];
    const matrix = { rowIds: createRange(values.length).map(String), columnIds, values };
    return { file: file.name, headerLine: 0, lines: [], idHeader: "cell", matrix };
  },
  cls: createRejectingReader("A CLS file holds classes, not expression.", "Give it as `samples`."),
  cdf: createRejectingReader(
    "A CDF file describes a chip, and holds no expression.",
    "Give it as `cdf`.",
  ),
};

/** Returns one matrix or, for a GEO family file, one for each platform. */
export async function readExpressionFile(
  file: DataFile,
  declaredFormat?: ExpressionFormat,
  limits: InputLimits = INPUT_LIMITS,
  allowsText?: TextFilter,
): Promise<NumericTable[]> {
  let format = declaredFormat ?? (await detectFormat(file));
  if (!declaredFormat && format === "table" && (await isHtseq(file, limits))) format = "htseq";
  return [await READERS[format](file, limits, allowsText)].flat();
}

/** Reads a table, a CLS file, or the sample annotation embedded in an expression file. */
export async function readSampleTable(
  file: DataFile,
  limits: InputLimits = INPUT_LIMITS,
): Promise<TextTable> {
  const format = await detectFormat(file);
  if (format === "cls") return readCls(file, limits);
  if (format === "soft")
    return buildSoftSampleTable(file.name, await scanSoft(file, limits, () => undefined), limits);
  if (format === "series-matrix") {
    const { samples, rest } = await readSeriesHeader(file, limits);
    await closeTextSource(rest);
    return samples;
  }
  if (format !== "gct" && format !== "h5ad") return readTable(file, limits);
  const [{ samples }] = await readExpressionFile(file, format, limits);
  return (
    samples ?? createRejectingReader("This file has no sample annotation.", "Give a table.")(file)
  );
}

/** Reads a table, or GEO platform annotation. */
export async function readFeatureTable(
  file: DataFile,
  limits: InputLimits = INPUT_LIMITS,
): Promise<TextTable> {
  return (await detectFormat(file)) === "soft"
    ? readPlatforms(file, limits)
    : readTable(file, limits);
}
