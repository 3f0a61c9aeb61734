import { createInputError, type MetafactorError } from "@metafactor/errors";
import { createCorruptFileError } from "../stream/bytes";
import { findFirstDelimiter, splitLine } from "../text/layout";
import { INPUT_LIMITS, createLimitError, type InputLimits } from "../limits";
import { scanMatrix } from "../text/read-matrix";
import { closeTextSource, consumeLines, createTextSource } from "../stream/text";
import type { DataFile, NumericTable, TextSource } from "../types";
import { type SampleAttributes, buildGeoSampleTable, isRetainedAttribute } from "./samples";

const TABLE_END = /^"?!series_matrix_table_end/m;

/** Reads the metadata lines above the table, which describe the series and its samples. */
export async function readSeriesHeader(file: DataFile, limits: InputLimits) {
  const rows: [string, string[]][] = [];
  const supplements: string[] = [];
  let [ids, idLine, cellCount] = [[] as string[], 0, 0];
  const rest = await consumeLines(createTextSource(file, limits, true), (text, line) => {
    if (/^"?ID_REF/.test(text)) return false;
    if (!/^"?!S/.test(text)) return true;
    const [key, ...values] = splitLine(text, findFirstDelimiter(text));
    const name = key.replace("!Sample_", "");
    if (key === "!Series_supplementary_file" && supplements.length < 10)
      supplements.push(values[0]);
    if (name === "geo_accession") [ids, idLine] = [values.filter(Boolean), line];
    if (isRetainedAttribute(name)) {
      if ((cellCount += values.length) > limits.tableCells)
        throw createLimitError(limits, "tableCells", file.name, line);
      rows.push([name, values]);
    }
    return true;
  });
  if (ids.length === 0)
    throw createCorruptFileError(file.name, "it has no line !Sample_geo_accession", rest.firstLine);
  if (rows.length * ids.length > limits.tableCells)
    throw createLimitError(limits, "tableCells", file.name, idLine);
  const sampleRecords = ids.map((id, index) => ({
    id,
    attributes: rows.map(([name, values]): SampleAttributes[number] => [name, values[index] ?? ""]),
  }));
  const platform = rows.find(([name]) => name === "platform_id")?.[1][0];
  const samples = buildGeoSampleTable(file.name, sampleRecords, limits, idLine);
  return { samples, platform, supplements, rest };
}

export async function readSeriesMatrix(file: DataFile, limits: InputLimits): Promise<NumericTable> {
  const { samples, platform, supplements, rest } = await readSeriesHeader(file, limits);
  const text = readUntilTableEnd(rest, () =>
    createEmptySeriesError(file.name, supplements, rest.firstLine),
  );
  const table = await scanMatrix({ ...rest, text }, limits);
  if (table.matrix.columnIds.join() !== samples.rows.map(([id]) => id).join()) {
    throw createInputError({
      file: file.name,
      line: table.headerLine,
      message: "These samples are not those of the line !Sample_geo_accession.",
      remedy: "Use the file as GEO gives it, and choose samples with `select`.",
    });
  }
  return { ...table, samples, platform };
}

/**
 * Yields the text before `!series_matrix_table_end`. Throws if that line is missing (a truncated
 * download).
 */
async function* readUntilTableEnd(
  source: TextSource,
  createEmptyError: () => Error,
): AsyncGenerator<string> {
  let [pending, hasEnded, lineBreakCount] = ["", false, 0];
  for await (const chunk of source.text) {
    if (hasEnded) continue;
    pending += chunk;
    if (!chunk.includes("\n")) continue;
    const end = pending.includes("!") ? pending.search(TABLE_END) : -1;
    hasEnded = end >= 0;
    const completeLines = pending.slice(0, hasEnded ? end : pending.lastIndexOf("\n") + 1);
    pending = pending.slice(completeLines.length);
    if (lineBreakCount < 2) lineBreakCount += completeLines.split("\n", 3).length - 1;
    if (hasEnded && lineBreakCount < 2) throw createEmptyError();
    yield completeLines;
  }
  if (!hasEnded)
    throw createCorruptFileError(source.name, "it has no line !series_matrix_table_end");
}

export function createEmptySeriesError(
  file: string,
  supplements: string[],
  line?: number,
): MetafactorError {
  const location = supplements.length > 0 ? `: ${supplements.join(", ")}` : " on its page at GEO";
  return createInputError({
    file,
    line,
    message: `This series has an empty table, as is usual for sequencing. Its values are in its supplementary files${location}.`,
    remedy:
      "Download them, and give them as `expression`; the series can still describe the samples.",
  });
}

/** Reads the platform of a series matrix, and whether its table is empty. */
export async function readSeriesMetadata(
  file: DataFile,
): Promise<{ platform?: string; empty: boolean }> {
  const { platform, rest } = await readSeriesHeader(file, INPUT_LIMITS);
  // The table's first line is its header.
  let firstRow = "";
  const captureFirstRow = (text: string, line: number) => {
    if (line !== rest.firstLine) firstRow = text;
    return firstRow === "";
  };
  await closeTextSource(await consumeLines(rest, captureFirstRow));
  return { platform, empty: TABLE_END.test(firstRow) };
}
