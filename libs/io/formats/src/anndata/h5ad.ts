// AnnData's on-disk format, from its version 0.7 on: observations in rows, variables in columns.
import { randomUUID } from "node:crypto";
import { createInputError } from "@metafactor/errors";
import { createMatrix, type Matrix } from "@metafactor/matrix";
import type { Dataset, Group } from "h5wasm";
import { readAllBytes, wrapParserErrors } from "../stream/bytes";
import { findSymbolColumn } from "../table/columns";
import { checkFilters, installLzfPlugin, readElements } from "./hdf5-datasets";
import { createLimitError, type InputLimits } from "../limits";
import { quoteCell } from "../text/numbers";
import { formatCell, createTableFromColumns } from "../table/tables";
import type { DataFile, NumericTable } from "../types";

const BATCH_CELLS = 1 << 20;
type Node = Dataset | Group;
type Numbers = ArrayLike<number | bigint>;

export async function readH5ad(file: DataFile, limits: InputLimits): Promise<NumericTable> {
  const bytes = await readAllBytes(file, limits);
  const { File, ready } = await import("h5wasm");
  const hdf5 = await ready;
  hdf5.activate_throwing_error_handler();
  installLzfPlugin(hdf5);
  // h5wasm can only open files in its in-memory file system.
  const path = randomUUID();
  hdf5.FS.createDataFile("/", path, bytes, true, false, true);
  try {
    return await wrapParserErrors(file.name, () => {
      const root = new File(path, "r");
      try {
        return readAnnData(file, root, limits);
      } finally {
        root.close();
      }
    });
  } finally {
    hdf5.FS.unlink(path);
  }
}

function readAnnData(
  { name: file, part }: DataFile,
  root: Group,
  limits: InputLimits,
): NumericTable {
  const layers = [
    ...(getGroup(root, "layers")?.keys() ?? []),
    ...(getGroup(root, "raw") ? ["raw"] : []),
  ];
  if (part !== undefined && !layers.includes(part)) {
    const remedy =
      layers.length > 0 ? `Use one of ${layers.map(quoteCell).join(", ")}.` : "Remove its name.";
    throw createInputError({ file, message: `There is no layer ${quoteCell(part)}.`, remedy });
  }
  const [obs, variables] = [
    getGroup(root, "obs"),
    getGroup(root, part === "raw" ? "raw/var" : "var"),
  ];
  const x = getChild(root, part === undefined ? "X" : part === "raw" ? "raw/X" : `layers/${part}`);
  if (!obs || !variables || !x) {
    const remedy = "Save it with `write_h5ad`, in anndata 0.7 or later.";
    throw createInputError({
      file,
      message: "This HDF5 file lacks AnnData's X, obs or var.",
      remedy,
    });
  }
  checkFilters(file, "shape" in x ? x : (x.get("data") as Dataset));
  const [height, width] = ("shape" in x ? x.shape : (x.attrs.shape.json_value as number[]))!;
  if (height > limits.columns) throw createLimitError(limits, "columns", file);
  if (width > limits.lines) throw createLimitError(limits, "lines", file);
  if (height * width > limits.matrixCells) throw createLimitError(limits, "matrixCells", file);
  const sampleFields = getFieldNames(obs);
  if (height * sampleFields.length > limits.tableCells)
    throw createLimitError(limits, "tableCells", file);

  const sampleColumns = sampleFields.map((name): [string, string[]] => [
    name,
    readColumn(obs, name, height),
  ]);
  const fields = getFieldNames(variables);
  const symbol = fields[findSymbolColumn(fields) ?? fields.indexOf("feature_name")] as
    | string
    | undefined;
  const matrix = createMatrix(readColumn(variables, fields[0], width), sampleColumns[0][1]);
  if ("shape" in x) fillDense(matrix, x);
  else fillSparse(matrix, x);
  const infiniteIndex = matrix.values.findIndex((value) => Math.abs(value) === Infinity);
  if (infiniteIndex >= 0) {
    const message = `The value of ${quoteCell(matrix.rowIds[Math.floor(infiniteIndex / height)])} is not finite.`;
    throw createInputError({
      file,
      column: matrix.columnIds[infiniteIndex % height],
      message,
      remedy: "Make it NaN.",
    });
  }
  return {
    file,
    headerLine: 0,
    lines: [],
    idHeader: fields[0],
    matrix,
    symbols: symbol === undefined ? undefined : readColumn(variables, symbol, width),
    samples: createTableFromColumns(file, sampleColumns),
  };
}

function getChild(parent: Group, path: string): Node | undefined {
  const [name, ...rest] = path.split("/");
  const node = parent.keys().includes(name) ? (parent.get(name) as Node) : undefined;
  return node && rest.length > 0 && "keys" in node ? getChild(node, rest.join("/")) : node;
}

function getGroup(parent: Group, path: string): Group | undefined {
  const node = getChild(parent, path);
  return node && "keys" in node ? node : undefined;
}

/** Returns the name of a data frame's index, followed by its column names. */
function getFieldNames(frame: Group): string[] {
  const index = frame.attrs._index.value as string;
  return [index, ...frame.keys().filter((name) => name !== index && name !== "__categories")];
}

function readColumn(frame: Group, name: string, length: number): string[] {
  const readCells = (node?: Node) => {
    if (
      !node ||
      !("shape" in node) ||
      node.shape?.length !== 1 ||
      node.shape[0] > Math.max(length, 1e6)
    ) {
      throw new Error(`the column ${quoteCell(name)} cannot be read`);
    }
    return Array.from(readElements<unknown>(node, () => node.json_value));
  };
  const node = getChild(frame, name);
  const parts = getGroup(frame, name);
  const categories = parts
    ? getChild(parts, "categories")
    : getChild(frame, `__categories/${name}`);
  let values = readCells(parts ? getChild(parts, categories ? "codes" : "values") : node);
  if (values.length !== length)
    throw new Error(`the column ${quoteCell(name)} has the wrong length`);
  if (categories) {
    const levels = readCells(categories);
    values = values.map((code) => levels[Number(code)]);
  }
  const mask = parts && !categories ? readCells(getChild(parts, "mask")) : [];
  return values.map((value, index) => (mask[index] ? "" : formatCell(value)));
}

function fillDense({ rowIds, columnIds, values }: Matrix, x: Dataset): void {
  const batchSize = Math.ceil(BATCH_CELLS / rowIds.length);
  for (let first = 0; first < columnIds.length; first += batchSize) {
    const last = Math.min(first + batchSize, columnIds.length);
    const block = readElements<number | bigint>(x, () => x.slice([[first, last], []]));
    for (let i = 0; i < rowIds.length; i++) {
      for (let j = first; j < last; j++)
        values[i * columnIds.length + j] = Number(block[(j - first) * rowIds.length + i]);
    }
  }
}

function fillSparse({ rowIds, columnIds, values }: Matrix, x: Group): void {
  const isCsr = x.attrs["encoding-type"].value === "csr_matrix";
  const [outer, inner] = isCsr
    ? [columnIds.length, rowIds.length]
    : [rowIds.length, columnIds.length];
  const [data, indices, pointers] = ["data", "indices", "indptr"].map(
    (name) => x.get(name) as Dataset,
  );
  const indexError = new Error("its sparse matrix has a wrong index");
  if (pointers.shape?.[0] !== outer + 1) throw indexError;
  const starts = Array.from(pointers.value as Numbers, Number);
  if (starts[outer] > values.length) throw indexError;
  for (let first = 0, major = 0; first < starts[outer]; first += BATCH_CELLS) {
    const last = Math.min(first + BATCH_CELLS, starts[outer]);
    const [numbers, minorIndices] = [data, indices].map((part) =>
      readElements<number | bigint>(part, () => part.slice([[first, last]])),
    );
    for (let index = first; index < last; index++) {
      while (starts[major + 1] <= index) major++;
      const minor = Number(minorIndices[index - first]);
      if (!(minor >= 0 && minor < inner)) throw indexError;
      values[isCsr ? minor * outer + major : major * inner + minor] += Number(
        numbers[index - first],
      );
    }
  }
}
