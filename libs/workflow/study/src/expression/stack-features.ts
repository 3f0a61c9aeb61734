// Concatenates the rows of files with the same samples and different features, such as U133A and
// U133B.
import { formatNameList } from "@metafactor/analysis";
import { createRange } from "@metafactor/matrix";
import { allocateMatrix, createIncompatibleFilesError } from "./combine-checks";
import type { ExpressionData } from "./expression";
import { matchIds } from "../samples/ids";
import type { DiagnosticCollector } from "../diagnostics/diagnostics";

/** The chip name in a sample title, such as `U133A`, `HG-U133B`, `GPL96` or `chip B`. */
const CHIP_NAME =
  /(hg[-_ ]?|moe|rae|mg[-_ ]?)?u?(133|95|74|430|230)[-_ ]?[a-e](v2)?(?![a-z\d])|gpl\d+|chip[-_ ]?[a-e]\b/gi;

export function stackFeatures(parts: ExpressionData[], notes: DiagnosticCollector): ExpressionData {
  const [first] = parts;
  const ids = first.matrix.columnIds;
  const sourceColumns = parts.map((part) =>
    part === first ? createRange(ids.length) : pairSamples(first, part, notes),
  );
  const columns = createRange(ids.length).filter((j) =>
    sourceColumns.every((positions) => positions[j] >= 0),
  );
  const unpaired = parts.flatMap(({ matrix }, index) => {
    const used = new Set(columns.map((j) => sourceColumns[index][j]));
    return matrix.columnIds.filter((_, j) => !used.has(j));
  });
  if (unpaired.length > 0)
    notes.addWarning(
      `Samples left out, since not every chip has them: ${formatNameList(unpaired, 20)}.`,
    );

  const rowSources = parts.flatMap(({ matrix }, index) =>
    matrix.rowIds.map((id, row) => ({ id, index, row })),
  );
  const matrix = allocateMatrix(
    first.file,
    rowSources.map(({ id }) => id),
    columns.map((j) => ids[j]),
  );
  rowSources.forEach(({ index, row }, i) => {
    const { values, columnIds } = parts[index].matrix;
    columns.forEach(
      (j, outputColumn) =>
        (matrix.values[i * columns.length + outputColumn] =
          values[row * columnIds.length + sourceColumns[index][j]]),
    );
  });
  const locators = parts.map(({ getLocation }) => getLocation);
  return {
    ...first,
    matrix,
    chips: parts.map(({ matrix }) => matrix.rowIds.length),
    symbols: parts.some(({ symbols }) => symbols)
      ? rowSources.map(({ index, row }) => parts[index].symbols?.[row] ?? "")
      : undefined,
    getLocation(feature, sample) {
      const { index, row } = rowSources[feature];
      return locators[index](row, sourceColumns[index][columns[sample]]);
    },
  };
}

/**
 * The column index in `other` of each sample of `first`, or −1. Matches by id, else by title, since
 * GEO assigns each array a separate id.
 */
function pairSamples(
  first: ExpressionData,
  other: ExpressionData,
  notes: DiagnosticCollector,
): number[] {
  const [firstIds, otherIds] = [first, other].map(({ matrix }) => matrix.columnIds);
  const hasMajority = (positions: number[]) =>
    2 * positions.filter((outputColumn) => outputColumn >= 0).length >
    Math.min(firstIds.length, otherIds.length);
  const byId = matchIds(firstIds, otherIds);
  if (hasMajority(byId)) return byId;
  const [a, b] = [first, other].map(({ matrix, samples }) => {
    const column = samples?.header.indexOf("title") ?? -1;
    const titles = column < 0 ? matrix.columnIds : samples!.rows.map((cells) => cells[column]);
    const keys = titles.map((title) =>
      title
        .replace(CHIP_NAME, "")
        .replace(/[\s_:,()]+/g, " ")
        .trim(),
    );
    return keys.map((key) => (keys.indexOf(key) === keys.lastIndexOf(key) ? key : ""));
  });
  const byTitle = a.map((key) => (key === "" ? -1 : b.indexOf(key)));
  if (!hasMajority(byTitle)) throw createIncompatibleFilesError(first, other);
  const example = byTitle.findIndex((outputColumn) => outputColumn >= 0);
  notes.addInfo(
    `Arrays paired by their names, as ${firstIds[example]} with ${otherIds[byTitle[example]]}`,
  );
  return byTitle;
}
