// Removes outcomes and covariates from an expression matrix, where they would be fitted as genes.
import { formatNameList } from "@metafactor/analysis";
import { createInputError } from "@metafactor/errors";
import { isMissing, isNumber, toNumber, type TextTable } from "@metafactor/formats";
import {
  type Matrix,
  computeCorrelation,
  createEvenlySpacedIndices,
  dropMissingValues,
  createRange,
  getRow,
  hasVariation,
} from "@metafactor/matrix";
import { isClinicalName } from "../clinical/clinical-names";
import type { ExpressionData } from "./expression";
import { formatCount, type DiagnosticCollector } from "../diagnostics/diagnostics";
import type { JoinedTable } from "../samples/sample-sheet";
import { removeRows } from "./subset";

/** The sample tables, joined to the matrix's columns, and the headings that the analysis names. */
export interface SampleVariables {
  tables: JoinedTable[];
  usedHeadings: string[];
  /** A feature that copies one of these columns, in any unit, is excluded regardless of its id. */
  outcomeHeadings: string[];
}

/** With fewer samples, a gene may equal an outcome column by chance. */
const MIN_SAMPLES_FOR_VALUE_MATCH = 10;
/** Allows for the rounding of a time that was converted to another unit. */
const MIN_RESCALED_CORRELATION = 0.999;
/** Bounds the cost of correlating every feature with the times. */
const MAX_CORRELATED_SAMPLES = 30;

/** Whether a feature may have the non-numeric `cell`, because that feature will be excluded. */
export function createTextCellFilter(tables: TextTable[] = []) {
  const levelsByFeature = new Map<string, Set<string> | "any">();
  return (feature: string, cell: string): boolean => {
    const levels = levelsByFeature.getOrInsertComputed(feature, () =>
      isClinicalName(feature)
        ? "any"
        : new Set(tables.flatMap((table) => getTextCells(table, table.header.indexOf(feature)))),
    );
    return levels === "any" || levels.has(cell);
  };
}

/** The cells of a column that is mostly text. Empty for a numeric column, and for index −1. */
function getTextCells({ rows }: TextTable, columnIndex: number): string[] {
  if (columnIndex < 0) return [];
  const cells = rows.map((row) => row[columnIndex]).filter((cell) => !isMissing(cell));
  return 2 * cells.filter(isNumber).length < cells.length ? cells : [];
}

export function excludeClinicalFeatures(
  expression: ExpressionData,
  notes: DiagnosticCollector,
  variables?: SampleVariables,
): ExpressionData {
  return removeRows(expression, findClinicalRows(expression, notes, variables));
}

/** Indices of the rows that are clinical variables. Throws if every row is one. */
export function findClinicalRows(
  { matrix, file }: ExpressionData,
  notes: DiagnosticCollector,
  variables?: SampleVariables,
): number[] {
  const isExcluded = matrix.rowIds.map(isClinicalName);
  if (variables) for (const row of findCopiedRows(matrix, variables)) isExcluded[row] = true;
  if (!isExcluded.includes(true)) return [];
  markAdjacentIntegerRows(matrix, isExcluded);

  const excludedRows = createRange(isExcluded.length).filter((row) => isExcluded[row]);
  const excludedIds = excludedRows.map((row) => matrix.rowIds[row]);
  if (excludedRows.length === isExcluded.length) {
    throw createInputError({
      file,
      message: `Every feature is a clinical variable: ${formatNameList(excludedIds)}.`,
      remedy: "Give a file of expression values.",
    });
  }
  notes.addWarning(
    `Excluded ${formatCount(excludedIds.length, "clinical variable")} from the expression matrix: ${formatNameList(excludedIds, 50)}.`,
  );
  return excludedRows;
}

/**
 * Indices of the rows that duplicate a column of a sample table. Both name and values must match,
 * so that a column `TP53` of mutation statuses does not exclude the gene TP53.
 */
function findCopiedRows(
  matrix: Matrix,
  { tables, usedHeadings, outcomeHeadings }: SampleVariables,
): number[] {
  const allRows = createRange(matrix.rowIds.length);
  const rowsById = Map.groupBy(allRows, (row) => matrix.rowIds[row].toLowerCase());
  return tables.flatMap(({ table, rows }) => {
    const getNamesakes = (heading: string) => rowsById.get(heading.toLowerCase()) ?? [];
    const containsMatrix = 2 * table.header.flatMap(getNamesakes).length > allRows.length;
    return table.header.flatMap((heading, columnIndex) => {
      const matchesByValue =
        outcomeHeadings.includes(heading) &&
        rows.filter((row) => row >= 0).length >= MIN_SAMPLES_FOR_VALUE_MATCH;
      const candidates = matchesByValue ? allRows : getNamesakes(heading);
      if (candidates.length === 0) return [];
      const values = Float64Array.from(rows, (row) =>
        toNumber(table.rows[row]?.[columnIndex] ?? ""),
      );
      // An unused numeric column may be a gene that was also pasted into the sample table.
      const isClinical =
        usedHeadings.includes(heading) ||
        getTextCells(table, columnIndex).length > 0 ||
        (!containsMatrix && hasOnlyIntegers(values));
      if (!isClinical) return [];
      const isRescaledCopy = matchesByValue ? createRescaledCopyTest(values) : undefined;
      return candidates.filter((row) => {
        const featureValues = getRow(matrix, row);
        if (matrix.rowIds[row] !== heading && dropMissingValues(values).length === 0) return false;
        const isEqual = values.every(
          (value, sample) => rows[sample] < 0 || Object.is(value, featureValues[sample]),
        );
        return isEqual || isRescaledCopy?.(featureValues);
      });
    });
  });
}

/**
 * Returns a test of whether a feature is `times` in another unit. A column with few distinct values
 * matches nothing, since a gene expressed in one sample would correlate perfectly with one event.
 */
function createRescaledCopyTest(times: Float64Array): (featureValues: Float64Array) => boolean {
  if (new Set(dropMissingValues(times)).size < MIN_SAMPLES_FOR_VALUE_MATCH) return () => false;
  const known = createRange(times.length).filter((sample) => !Number.isNaN(times[sample]));
  const samples = createEvenlySpacedIndices(MAX_CORRELATED_SAMPLES, known.length).map(
    (index) => known[index],
  );
  return (featureValues) => {
    const complete = samples.filter((sample) => !Number.isNaN(featureValues[sample]));
    if (complete.length < MIN_SAMPLES_FOR_VALUE_MATCH) return false;
    const select = (values: Float64Array) => complete.map((sample) => values[sample]);
    return computeCorrelation(select(featureValues), select(times)) >= MIN_RESCALED_CORRELATION;
  };
}

/** The sample tables' `columns`, without the genes of a table that also holds the matrix. */
export function excludeFeatureColumns(columns: string[], featureIds: string[]): string[] {
  const features = new Set(featureIds);
  const others = columns.filter((name) => !features.has(name));
  return 2 * (columns.length - others.length) > features.size ? others : columns;
}

function hasOnlyIntegers(values: Float64Array): boolean {
  const known = dropMissingValues(values);
  return hasVariation(known) && known.every(Number.isInteger);
}

/**
 * Clinical variables are usually adjacent in a file. In a matrix of fractional values, consecutive
 * integer rows next to an excluded row are therefore excluded too, regardless of their ids.
 */
function markAdjacentIntegerRows(matrix: Matrix, isExcluded: boolean[]): void {
  const rows = createRange(isExcluded.length);
  const isFractional = (value: number) => !Number.isNaN(value) && !Number.isInteger(value);
  const otherRows = rows.filter((row) => !isExcluded[row]);
  const fractionalCount = otherRows.filter((row) => getRow(matrix, row).some(isFractional)).length;
  if (2 * fractionalCount <= otherRows.length) return;
  const markIfAdjacent = (row: number) => {
    if (isExcluded[row - 1] || isExcluded[row + 1])
      isExcluded[row] ||= hasOnlyIntegers(getRow(matrix, row));
  };
  rows.forEach(markIfAdjacent);
  rows.toReversed().forEach(markIfAdjacent);
}
