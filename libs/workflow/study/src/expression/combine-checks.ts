import { formatNameList } from "@metafactor/analysis";
import { createInputError } from "@metafactor/errors";
import { INPUT_LIMITS, createLimitError } from "@metafactor/formats";
import { createMatrix, type Matrix } from "@metafactor/matrix";
import type { ExpressionData } from "./expression";

/**
 * The error for two expression files that share neither features nor samples, or differ in
 * platform.
 */
export function createIncompatibleFilesError(first: ExpressionData, other: ExpressionData) {
  const formatExamples = ({ matrix }: ExpressionData) =>
    `${formatNameList(matrix.rowIds, 2)} in ${formatNameList(matrix.columnIds, 2)}`;
  return createInputError(
    first.platform && other.platform
      ? {
          file: other.file,
          message: `The platforms ${first.platform} and ${other.platform} are not two chips of the same samples.`,
          remedy: `Define a separate study for each, as with \`platform: ${first.platform}\` (in a single step, \`--platform\`).`,
        }
      : {
          file: other.file,
          message: `This file (${formatExamples(other)}) shares neither its features nor its samples with the first (${formatExamples(first)}).`,
          remedy: "Use the same ids in both, or define a separate study for each.",
        },
  );
}

/** Allocates the combined matrix of several files. Throws if it exceeds `INPUT_LIMITS.matrixCells`. */
export function allocateMatrix(file: string, rowIds: string[], columnIds: string[]): Matrix {
  if (rowIds.length * columnIds.length > INPUT_LIMITS.matrixCells)
    throw createLimitError(INPUT_LIMITS, "matrixCells", file);
  return createMatrix(rowIds, columnIds);
}
