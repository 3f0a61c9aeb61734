import { basename, dirname } from "node:path";
import { createInputError } from "@metafactor/errors";
import { writeMatrix as matrixText } from "@metafactor/formats";
import type { Matrix } from "@metafactor/matrix";
import type { ExpressionSource } from "../files/expression-files";
import { type MatrixInput, toMatrix } from "../files/in-memory";
import { getSourcePath } from "../files/sources";
import { writeFiles } from "../files/write-files";
import { normalize, type NormalizeOptions } from "./normalize";

export type ReadOptions = Pick<NormalizeOptions, "transposed" | "format" | "platform">;

/** Reads a matrix in any supported format, without transforming it. A missing value is NaN. */
export async function readMatrix(source: ExpressionSource, options?: ReadOptions): Promise<Matrix> {
  return (await normalize(source, options)).expression;
}

/**
 * Writes tab-separated text that round-trips exactly. `idHeader` is the heading of the first
 * column.
 */
export async function writeMatrix(
  file: string | URL,
  matrix: MatrixInput,
  idHeader = "id",
): Promise<void> {
  const path = getSourcePath(file);
  if (path === undefined || /\.(csv|gz|gct|xlsx?|parquet|h5ad)$/i.test(path)) {
    const message = "A matrix is written as tab-separated text.";
    throw createInputError({
      file: path,
      message,
      remedy: "Give a path that ends in .tsv, then the matrix.",
    });
  }
  const text = matrixText(toMatrix(matrix, "matrix"), idHeader);
  await writeFiles(dirname(path), [{ path: basename(path), text }]);
}
