import { formatNameList } from "@metafactor/analysis";
import { createInputError } from "@metafactor/errors";
import {
  detectFormat,
  INPUT_LIMITS,
  readExpressionFile,
  type DataFile,
  type ExpressionFormat,
  type NumericTable,
  type TextFilter,
  type TextTable,
} from "@metafactor/formats";
import { transpose, type Matrix } from "@metafactor/matrix";
import type { NormalizationStep } from "@metafactor/normalize";
import { createTextCellFilter, excludeClinicalFeatures } from "./clinical-features";
import { combineExpression } from "./combine";
import { requireUniqueIds } from "../samples/ids";
import { formatCount, type DiagnosticCollector } from "../diagnostics/diagnostics";
import { ProblemCollector, throwIfErrors, type SourceLocation } from "../diagnostics/problems";
import { readCelFiles } from "./read-cel-files";
import { toRatios } from "./two-channel";

/** Features × samples, regardless of the orientation of the files. */
export interface ExpressionData {
  matrix: Matrix;
  file: string;
  transposed: boolean;
  getLocation: (feature: number, sample: number) => SourceLocation;
  /** The gene symbol of each row, if the files have annotation. */
  symbols?: string[];
  /** The sample table embedded in the files. Its first column has the sample ids. */
  samples?: TextTable;
  platform?: string;
  counts?: boolean;
  /** The row count of each chip, if there are several. Each chip is normalised separately. */
  chips?: number[];
  /** The offset added before a log transform, or NaN if it differs between chips. */
  logOffset?: number;
}

/** One file, or several that make up one study. */
export type ExpressionFiles = DataFile | DataFile[];

export interface ReadingOptions {
  transposed?: boolean;
  format?: ExpressionFormat;
  platform?: string;
  normalize?: NormalizationStep[];
  cdf?: DataFile;
}

/** Excludes the features that are named as outcomes or covariates. */
export async function readExpression(
  files: ExpressionFiles,
  options: ReadingOptions,
  notes: DiagnosticCollector,
): Promise<ExpressionData> {
  const expression = await readExpressionRows(files, options, notes, createTextCellFilter());
  return excludeClinicalFeatures(expression, notes);
}

/**
 * Reads every feature, and applies `rma` and `loess`, which determine the features and samples. A
 * non-numeric cell for which `allowsText` returns true is read as missing.
 */
export async function readExpressionRows(
  source: ExpressionFiles,
  options: ReadingOptions,
  notes: DiagnosticCollector,
  allowsText?: (feature: string, cell: string) => boolean,
): Promise<ExpressionData> {
  const files = [source].flat();
  const { transposed = false, format, platform, normalize, cdf } = options;
  if (
    normalize?.includes("rma") ||
    cdf ||
    (normalize && (format ?? (await detectFormat(files[0]))) === "cel")
  ) {
    return readCelFiles(files, options, notes);
  }
  const problems = new ProblemCollector();
  const tables: NumericTable[] = [];
  const textFilter: TextFilter = (rowId, columnId, cell) =>
    allowsText?.(transposed ? columnId : rowId, cell) ?? false;
  for (const file of files)
    tables.push(
      ...((await readExpressionFile(file, format, INPUT_LIMITS, textFilter).catch(
        problems.addError,
      )) ?? []),
    );
  reportIgnoredColumns(tables, notes);
  const parts = tables.map((table) => problems.runCheck(() => orientTable(table, transposed)));
  problems.throwIfAny();
  const expression = combineExpression(selectPlatform(parts as ExpressionData[], platform), notes);
  return normalize?.includes("loess") ? toRatios(expression, notes) : expression;
}

function reportIgnoredColumns(tables: NumericTable[], notes: DiagnosticCollector): void {
  const headings = tables.flatMap(({ ignoredColumns = [] }) => ignoredColumns);
  if (headings.length === 0) return;
  notes.addInfo(
    `Ignored ${formatCount(headings.length, "column")} of detection statistics or annotation: ${formatNameList([...new Set(headings)])}`,
  );
}

function orientTable(table: NumericTable, transposed: boolean): ExpressionData {
  const { matrix, headerLine, lines, file } = table;
  const locateRow = (row: number) => ({ file, line: lines[row], column: 1 });
  const locateHeading = (columnIndex: number) => ({
    file,
    line: headerLine,
    column: columnIndex + 2,
  });
  const { columnIds } = matrix;
  const cell = (row: number, columnIndex: number) => ({
    ...locateRow(row),
    column: columnIds[columnIndex],
  });
  // A format with an embedded sample table has a fixed orientation, so `transposed` is ignored.
  if (!transposed || table.samples) {
    requireUniqueIds(columnIds, locateHeading);
    return { ...table, transposed: false, getLocation: cell };
  }
  const blank = matrix.rowIds.flatMap((id, row) => (id === "" ? locateRow(row) : []));
  throwIfErrors(
    blank.map((location) => ({
      ...location,
      message: "This sample has no id.",
      remedy: "Add one.",
    })),
  );
  requireUniqueIds(matrix.rowIds, locateRow);
  const placeOf = (feature: number, sample: number) => cell(sample, feature);
  return { matrix: transpose(matrix), file, transposed, getLocation: placeOf };
}

function selectPlatform(parts: ExpressionData[], platform?: string): ExpressionData[] {
  const platforms = [...new Set(parts.flatMap((part) => part.platform ?? []))];
  if (platform === undefined || platforms.length === 0) return parts;
  if (platforms.includes(platform)) return parts.filter((part) => part.platform === platform);
  throw createInputError({
    file: parts[0].file,
    message: `There are no samples of the platform ${platform}.`,
    remedy: `Use one of ${formatNameList(platforms)}.`,
  });
}
