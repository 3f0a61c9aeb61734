import { formatNameList } from "@metafactor/analysis";
import { createInputError } from "@metafactor/errors";
import { isMissing, findSymbolColumn, extractSymbols, type TextTable } from "@metafactor/formats";
import { parseSymbols, stripEnsemblVersion, type GeneAnnotation } from "@metafactor/normalize";
import { startsWithRowNumbers } from "../samples/ids";
import { formatCount, type DiagnosticCollector } from "../diagnostics/diagnostics";

const MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)";
const DATE = new RegExp(
  `^(\\d\\d?[-./ ]+${MONTH}([-./ ]\\d+)?|${MONTH}-\\d\\d|\\d{4}-\\d\\d-\\d\\d.*|\\d\\d?[/.]\\d\\d?[/.]\\d{2,4})$`,
  "i",
);

/** Maps each feature to a gene using `tables`, else the file's `symbols`, else the feature id. */
export function annotateFeatures(
  { matrix, symbols }: { matrix: { rowIds: string[] }; symbols?: string[] },
  tables: TextTable[],
  notes: DiagnosticCollector,
): GeneAnnotation[] {
  const ids = matrix.rowIds;
  const annotations = tables.length > 0 ? lookUpSymbols(ids, tables, notes) : (symbols ?? ids);
  const dates = new Set(annotations.filter((text) => DATE.test(text)));
  if (dates.size > 0) {
    notes.addWarning(
      `Symbols that a spreadsheet has converted to dates are ignored: ${formatNameList([...dates])}. ` +
        "Restore them from the original file.",
    );
  }
  return annotations.map((text) =>
    isMissing(text) || dates.has(text) ? "no symbol" : parseSymbols(text),
  );
}

function lookUpSymbols(ids: string[], tables: TextTable[], notes: DiagnosticCollector): string[] {
  const symbols = new Map<string, Set<string>>();
  for (const table of tables) addSymbols(symbols, ids, table);
  const absent = ids.filter((id) => !symbols.has(stripEnsemblVersion(id)));
  if (absent.length > 0) {
    notes.addWarning(
      `The features table lacks ${formatCount(absent.length, "feature")}: ${formatNameList(absent)}.`,
    );
  }
  return ids.map((id) => [...(symbols.get(stripEnsemblVersion(id)) ?? [])].join("///"));
}

function addSymbols(symbols: Map<string, Set<string>>, ids: string[], table: TextTable): void {
  const { file, header, headerLine, rows } = table;
  const column = findSymbolColumn(header);
  if (column === undefined) {
    throw createInputError({
      file,
      line: headerLine,
      message: `There is no column "symbol" among ${formatNameList(header)}.`,
      remedy: 'Rename the column of gene symbols to "symbol".',
    });
  }

  const keys = ids.map(stripEnsemblVersion);
  const featureKeys = new Set(keys.filter((key) => !isMissing(key)));
  const matches = header.map(
    (_, columnIndex) =>
      rows.filter((cells) => featureKeys.has(stripEnsemblVersion(cells[columnIndex]))).length,
  );
  const hasRowNumbers = startsWithRowNumbers(table);
  const idColumn = matches.findIndex(
    (count, columnIndex) =>
      count > 0 && !(hasRowNumbers && columnIndex === 0 && matches[1] >= count),
  );
  if (idColumn < 0) {
    throw createInputError({
      file,
      line: headerLine,
      column: 1,
      message: `None of these ids (${formatNameList(
        rows.map(([id]) => id),
        3,
      )}) is a row of the expression file (${formatNameList(ids, 3)}).`,
      remedy: "Use the annotation of the study's own platform, with its ids in the first column.",
    });
  }

  for (const cells of rows) {
    const id = stripEnsemblVersion(cells[idColumn]);
    const idSymbols = symbols.get(id) ?? new Set();
    symbols.set(
      id,
      isMissing(cells[column])
        ? idSymbols
        : idSymbols.add(extractSymbols(cells[column], header[column])),
    );
  }
}
