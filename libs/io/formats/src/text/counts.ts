// Tables of read counts, from featureCounts and from HTSeq.
import { createInputError } from "@metafactor/errors";
import { createRange } from "@metafactor/matrix";
import { deriveSampleId } from "../format";
import { findFirstDelimiter, splitLine } from "./layout";
import type { InputLimits } from "../limits";
import { isMissing, isNumber } from "./numbers";
import { scanMatrix } from "./read-matrix";
import { closeTextSource, consumeLines, createTextSource, prependHeader } from "../stream/text";
import type { DataFile, NumericTable, TextFilter, TextSource } from "../types";

/** Rows in which HTSeq and STAR count the reads that belong to no gene. */
const UNASSIGNED =
  /^\s*((__)?(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)|N_(unmapped|multimapping|noFeature|ambiguous))\s*$/;

const ALIGNMENT_EXTENSION = /\.[bs]am$/i;

/**
 * Reads a table with a header. Drops unassigned-read rows, and derives sample ids from BAM paths.
 */
export async function readTableWithHeader(
  source: TextSource,
  limits: InputLimits,
  allowsText?: TextFilter,
): Promise<NumericTable> {
  let isCounts = false;
  const table = await scanMatrix(source, limits, {
    allowsText,
    interceptRow([id]) {
      const isUnassigned = UNASSIGNED.test(id);
      isCounts ||= isUnassigned;
      return isUnassigned;
    },
  });
  if (ALIGNMENT_EXTENSION.test(table.idHeader)) {
    const location = { file: table.file, line: table.headerLine, column: 1 };
    throw createInputError({
      ...location,
      message: "This column holds counts.",
      remedy: "Put the ids first.",
    });
  }
  const paths = table.matrix.columnIds;
  if (!paths.every((path) => ALIGNMENT_EXTENSION.test(path))) return { ...table, counts: isCounts };
  // Aligners often use one file name for all samples, with a directory for each sample.
  const directories = paths.map((path) => path.split(/[\\/]/).at(-2) ?? "");
  const uniqueIds = [paths.map(deriveSampleId), directories].find(
    (ids) => new Set(ids).size === ids.length,
  );
  return { ...table, counts: true, matrix: { ...table.matrix, columnIds: uniqueIds ?? paths } };
}

const ID_HEADING =
  /^(|id|name|symbol|(genes?|feature|ensembl([\s._]?gene)?)[\s._]?(id|name|symbol)?)$/i;

/** Returns the first line that has at least two cells, split, and the source from that line on. */
async function readFirstRow(file: DataFile, limits: InputLimits) {
  let [cells, delimiter] = [[] as string[], "\t"];
  const source = await consumeLines(createTextSource(file, limits), (text) => {
    delimiter = text.includes("\t") ? "\t" : findFirstDelimiter(text);
    cells = splitLine(text, delimiter);
    return text.startsWith("#") || cells.filter(Boolean).length < 2 || /\s\S+\s/.test(cells[0]);
  });
  return { source, cells, delimiter };
}

/**
 * Whether `file` starts with counts instead of a header and has HTSeq's summary rows. Throws if
 * this is ambiguous.
 */
export async function isHtseq(file: DataFile, limits: InputLimits): Promise<boolean> {
  const { source, cells, delimiter } = await readFirstRow(file, limits);
  const lastCell = cells.findLast(Boolean) ?? "";
  const startsWithCounts =
    (isNumber(lastCell) || isMissing(lastCell) || !/\p{L}/u.test(lastCell)) &&
    !ID_HEADING.test(cells[0] ?? "");
  let hasSummaryRow = false;
  const shouldContinue = (text: string) => {
    hasSummaryRow =
      startsWithCounts &&
      UNASSIGNED.test(text.slice(0, text.indexOf(delimiter)).replaceAll('"', ""));
    return startsWithCounts && !hasSummaryRow;
  };
  await closeTextSource(await consumeLines(source, shouldContinue));
  const numbers = cells.slice(1).filter(isNumber);
  const createError = (message: string, remedy: string) =>
    createInputError({ file: file.name, line: source.firstLine, message, remedy });
  if (hasSummaryRow && cells[0] === "N_unmapped" && numbers.length === 3) {
    throw createError(
      "These are STAR's three counts of one sample: unstranded, forward and reverse.",
      "Keep the ids and the one column that fits the library's strand.",
    );
  }
  const isAccession = /^ENS[A-Z]*[GT]\d/.test(cells[0] ?? "");
  if (
    hasSummaryRow &&
    !isAccession &&
    numbers.length > 1 &&
    new Set(numbers).size === numbers.length
  ) {
    throw createError(
      "The numbers in this row could be a gene's counts or the samples' names.",
      "Set `format: htseq` if they are counts, or `format: table` if this is the header.",
    );
  }
  if (!hasSummaryRow && isAccession && startsWithCounts && numbers.length > 0) {
    throw createError(
      "This row holds a gene's values where the header should be.",
      "Add a first row that names the columns or, for htseq-count's output, set `format: htseq`.",
    );
  }
  return hasSummaryRow;
}

/**
 * Reads htseq-count output, which has no header: an id, optional attributes, and a count for each
 * alignment file.
 */
export async function readHtseq(file: DataFile, limits: InputLimits): Promise<NumericTable> {
  const { source, cells, delimiter } = await readFirstRow(file, limits);
  const countColumns = createRange(cells.length).filter(
    (index) => index > 0 && isNumber(cells[index]),
  );
  if (countColumns.length === 0) {
    const remedy = "Give htseq-count's own output, or a table with a header.";
    throw createInputError({
      file: file.name,
      line: source.firstLine,
      message: "This row has no count.",
      remedy,
    });
  }
  const label = file.label ?? deriveSampleId(file.name);
  const names = countColumns.map((_, index) =>
    countColumns.length > 1 ? `${label}_${index + 1}` : label,
  );
  const attributes = createRange(countColumns[0] - 1).map((index) =>
    index === 0 ? "symbol" : "description",
  );
  const header = ["id", ...attributes, ...countColumns.map((index) => `count${index}`)];
  const table = await readTableWithHeader(prependHeader(source, header, delimiter), limits);
  return { ...table, counts: true, matrix: { ...table.matrix, columnIds: names } };
}
