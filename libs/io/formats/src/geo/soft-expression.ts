// Expression from SOFT: a DataSet has one table, and a family file has one for each sample.
import { createInputError } from "@metafactor/errors";
import { createRange } from "@metafactor/matrix";
import { createCorruptFileError } from "../stream/bytes";
import { findSymbolColumn } from "../table/columns";
import { createLimitError, type InputLimits } from "../limits";
import { NumberReader } from "../text/numbers";
import { RowStore } from "../table/row-store";
import { copyString } from "../stream/text";
import type { DataFile, NumericTable, TextTable } from "../types";
import { createSymbolReader } from "./platforms";
import { type SampleAttributes, buildGeoSampleTable, isRetainedAttribute } from "./samples";
import { createEmptySeriesError } from "./series-matrix";
import { getAttribute, type SoftEntity, type RowReader, scanSoft, unquoteCell } from "./soft";

/** The samples of one platform. Their feature sets and feature order may differ. */
interface PlatformSamples {
  rows: Map<string, number>;
  lines: number[];
  columns: { entity: SoftEntity; values: Float64Array }[];
}

class SoftExpressionReader {
  readonly tables: NumericTable[] = [];
  private readonly numbers = new NumberReader();
  private readonly groups = new Map<string, PlatformSamples>();
  private readonly symbols = new Map<string, Map<string, string>>();
  private readonly stores: RowStore[] = [];

  constructor(
    private readonly file: string,
    private readonly limits: InputLimits,
  ) {}

  start(entity: SoftEntity, header: string[], line: number): RowReader | undefined {
    if (entity.kind === "sample") return this.createSampleReader(entity, header, line);
    if (entity.kind === "dataset") return this.createDatasetReader(header, line);
    if (entity.kind !== "platform") return undefined;
    const symbols = new Map<string, string>();
    this.symbols.set(entity.id, symbols);
    return createSymbolReader(header, (id, text, line) =>
      this.checkLimits(symbols.set(id, text).size, 1, line),
    );
  }

  finish(entities: SoftEntity[]): NumericTable[] {
    const { file, limits } = this;
    const datasets = this.tables.map((table, index) => ({
      ...table,
      matrix: { ...table.matrix, values: this.stores[index].finish() },
      samples: buildSoftSampleTable(file, entities, limits, table.matrix.columnIds),
    }));
    const platforms = [...this.groups].map(([platform, { rows, lines, columns }]) => {
      const [rowIds, columnIds] = [[...rows.keys()], columns.map(({ entity }) => entity.id)];
      const values = new Float64Array(rowIds.length * columns.length);
      columns.forEach((column, j) => {
        for (let i = 0; i < rowIds.length; i++)
          values[i * columns.length + j] = column.values[i] ?? NaN;
      });
      const symbolsById = this.symbols.get(platform);
      return {
        file,
        platform,
        lines,
        headerLine: columns[0].entity.line,
        idHeader: "ID_REF",
        matrix: { rowIds, columnIds, values },
        symbols: symbolsById?.size ? rowIds.map((id) => symbolsById.get(id) ?? "") : undefined,
        samples: buildSoftSampleTable(file, entities, limits, columnIds),
      };
    });
    return [...datasets, ...platforms].filter(({ matrix }) => matrix.values.length > 0);
  }

  private createDatasetReader(header: string[], headerLine: number): RowReader {
    const columns = createRange(header.length).filter((index) => /^GSM\d+$/.test(header[index]));
    if (columns.length === 0 || this.tables.length > 0) {
      throw createCorruptFileError(
        this.file,
        "a DataSet has one table, with a column for each GSM",
        headerLine,
      );
    }
    const symbol = findSymbolColumn(header) ?? header.indexOf("IDENTIFIER");
    const [rowIds, symbols, lines]: [string[], string[], number[]] = [[], [], []];
    const row = new Float64Array(columns.length);
    const matrix = { rowIds, columnIds: columns.map((index) => header[index]), values: row };
    const store = new RowStore(row.length);
    this.stores.push(store);
    this.tables.push({
      file: this.file,
      headerLine,
      lines,
      idHeader: header[0],
      matrix,
      symbols: symbol < 0 ? undefined : symbols,
    });
    return (cells, line) => {
      if (cells.length <= columns[columns.length - 1])
        throw createCorruptFileError(this.file, "this row is short", line);
      this.checkLimits(lines.push(line), row.length, line);
      rowIds.push(copyString(unquoteCell(cells[0])));
      symbols.push(copyString(unquoteCell(cells[symbol])).replace(/^--Control$/, ""));
      columns.forEach((index, j) => (row[j] = this.parseNumber(cells[index], line, header[index])));
      store.add(row);
    };
  }

  private createSampleReader(entity: SoftEntity, header: string[], headerLine: number): RowReader {
    const valueColumn = header.indexOf("VALUE");
    if (valueColumn < 1)
      throw createCorruptFileError(
        this.file,
        "this sample's table has no column VALUE",
        headerLine,
      );
    const platform = getAttribute(entity, "platform_id") ?? "";
    const group: PlatformSamples = this.groups.get(platform) ?? {
      rows: new Map(),
      lines: [],
      columns: [],
    };
    const { rows, lines, columns } = group;
    this.groups.set(platform, group);
    this.checkLimits(rows.size, columns.length + 1, headerLine);
    const column = { entity, values: new Float64Array(rows.size).fill(NaN) };
    columns.push(column);
    return (cells, line) => {
      const id = unquoteCell(cells[0]);
      let row = rows.get(id);
      if (row === undefined) {
        rows.set(copyString(id), (row = rows.size));
        this.checkLimits(lines.push(line), columns.length, line);
      }
      if (row >= column.values.length) {
        const resized = new Float64Array(2 * row + 1).fill(NaN);
        resized.set(column.values);
        column.values = resized;
      }
      if (!Number.isNaN(column.values[row]))
        throw createCorruptFileError(this.file, "this sample has this id twice", line);
      column.values[row] = this.parseNumber(cells[valueColumn] ?? "", line, "VALUE");
    };
  }

  private parseNumber(cell: string, line: number, column: string): number {
    const value = this.numbers.read(cell) ?? this.numbers.read(unquoteCell(cell));
    if (value === undefined)
      throw createInputError({ file: this.file, line, column, ...this.numbers.lastProblem });
    return value;
  }

  private checkLimits(rows: number, columns: number, line: number): void {
    if (rows > this.limits.lines) throw createLimitError(this.limits, "lines", this.file, line);
    if (rows * columns > this.limits.matrixCells)
      throw createLimitError(this.limits, "matrixCells", this.file, line);
  }
}

/** Reads one expression matrix for each platform in a SOFT file. */
export async function readSoftExpression(
  file: DataFile,
  limits: InputLimits,
): Promise<NumericTable[]> {
  const reader = new SoftExpressionReader(file.name, limits);
  const entities = await scanSoft(file, limits, (...table) => reader.start(...table));
  const tables = reader.finish(entities);
  const series = entities.find(({ kind }) => kind === "series");
  const samples = new Set(entities.filter(({ kind }) => kind === "sample").map(({ id }) => id));
  const missingSample = series?.attributes.find(
    ([name, id]) => name === "sample_id" && !samples.has(id),
  );
  if (missingSample)
    throw createCorruptFileError(file.name, `it lacks the sample ${missingSample[1]}`);
  if (tables.length > 0) return tables;
  if (series) {
    const files = series.attributes.filter(([name]) => name === "supplementary_file");
    throw createEmptySeriesError(
      file.name,
      files.map(([, url]) => url),
    );
  }
  const remedy = "Give a platform's annotation as `features`.";
  throw createInputError({
    file: file.name,
    message: "This file has no expression values.",
    remedy,
  });
}

/**
 * Builds a sample table from sample attributes and DataSet subsets. `ids` defaults to all samples
 * in `entities`.
 */
export function buildSoftSampleTable(
  file: string,
  entities: SoftEntity[],
  limits: InputLimits,
  ids?: string[],
): TextTable {
  const attributesById = new Map<string, SampleAttributes>();
  for (const entity of entities) {
    if (entity.kind === "sample")
      attributesById.set(
        entity.id,
        entity.attributes.filter(([name]) => isRetainedAttribute(name)),
      );
    if (entity.kind !== "subset") continue;
    for (const id of getAttribute(entity, "sample_id")?.split(",") ?? []) {
      if (!attributesById.has(id.trim())) attributesById.set(id.trim(), []);
      attributesById
        .get(id.trim())!
        .push([
          getAttribute(entity, "type") ?? "subset",
          getAttribute(entity, "description") ?? "",
        ]);
    }
  }
  const samples = (ids ?? [...attributesById.keys()]).map((id) => ({
    id,
    attributes: attributesById.get(id) ?? [],
  }));
  return buildGeoSampleTable(file, samples, limits, 0);
}
