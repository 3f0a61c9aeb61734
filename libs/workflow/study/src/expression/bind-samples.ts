// Concatenates the columns of expression files that have the same features and different samples.
import { formatNameList } from "@metafactor/analysis";
import { createInputError } from "@metafactor/errors";
import type { TextTable } from "@metafactor/formats";
import { createRange } from "@metafactor/matrix";
import { stripEnsemblVersion } from "@metafactor/normalize";
import { allocateMatrix, createIncompatibleFilesError } from "./combine-checks";
import type { ExpressionData } from "./expression";
import { formatCount, type DiagnosticCollector } from "../diagnostics/diagnostics";

export function bindSamples(parts: ExpressionData[], notes: DiagnosticCollector): ExpressionData {
  const [first] = parts;
  const other = parts.find(({ platform }) => platform !== first.platform);
  if (other) throw createIncompatibleFilesError(first, other);
  const columnSources = parts.flatMap((part, index) =>
    part.matrix.columnIds.map((id, column) => ({ id, index, column })),
  );
  const seen = new Set<string>();
  for (const { id, index } of columnSources) {
    if (seen.has(id)) {
      throw createInputError({
        file: parts[index].file,
        message: `The sample ${formatNameList([id])} is also in an earlier file of the same features.`,
        remedy: "Give each sample a unique id.",
      });
    }
    seen.add(id);
  }

  const keys = createRowKeys(first.matrix.rowIds);
  const sourceRows = parts.map(({ matrix }) => {
    const positions = new Map(createRowKeys(matrix.rowIds).map((key, row) => [key, row]));
    return Int32Array.from(keys, (key) => positions.get(key) ?? -1);
  });
  const rows = createRange(keys.length).filter((row) =>
    sourceRows.every((positions) => positions[row] >= 0),
  );
  const maxRowCount = parts.reduce(
    (maxRowCount, { matrix }) => Math.max(maxRowCount, matrix.rowIds.length),
    0,
  );
  if (rows.length < maxRowCount)
    notes.addWarning(
      `Only the ${formatCount(rows.length, "feature")} that every expression file has are used, of up to ${maxRowCount}.`,
    );

  const matrix = allocateMatrix(
    first.file,
    rows.map((row) => first.matrix.rowIds[row]),
    columnSources.map(({ id }) => id),
  );
  columnSources.forEach(({ index, column }, j) => {
    const { values, columnIds } = parts[index].matrix;
    rows.forEach(
      (row, i) =>
        (matrix.values[i * columnSources.length + j] =
          values[sourceRows[index][row] * columnIds.length + column]),
    );
  });
  const locators = parts.map(({ getLocation }) => getLocation);
  return {
    ...first,
    matrix,
    symbols: first.symbols && rows.map((row) => first.symbols![row]),
    samples: stackTables(parts.flatMap(({ samples }) => samples ?? [])),
    getLocation(feature, sample) {
      const { index, column } = columnSources[sample];
      return locators[index](sourceRows[index][rows[feature]], column);
    },
  };
}

/** Prefixes each id with its occurrence number, so that repeated ids have distinct keys. */
function createRowKeys(ids: string[]): string[] {
  const occurrenceCounts = new Map<string, number>();
  return ids.map(stripEnsemblVersion).map((id) => {
    const occurrence = (occurrenceCounts.get(id) ?? 0) + 1;
    occurrenceCounts.set(id, occurrence);
    return `${occurrence} ${id}`;
  });
}

function stackTables(tables: TextTable[]): TextTable | undefined {
  if (tables.length < 2) return tables[0];
  const names = [...new Set(tables.flatMap(({ header }) => header.slice(1)))];
  const rows = tables.flatMap(({ header, rows }) => {
    const positions = [0, ...names.map((name) => header.indexOf(name))];
    return rows.map((cells) => positions.map((columnIndex) => cells[columnIndex] ?? ""));
  });
  return {
    ...tables[0],
    header: [tables[0].header[0], ...names],
    rows,
    lines: tables.flatMap(({ lines }) => lines),
  };
}
