export interface GeneList {
  genes: string[];
  /** One weight per gene, or empty for an unweighted list. */
  weights: number[];
}

const HEADING = /^(gene|genes|symbol|symbols|gene[_ ]?symbol|gene[_ ]?name)$/i;

/** Parses a list pasted from a spreadsheet, a paper, R or Python. Returns an error message if it is invalid. */
export function parseGeneList(text: string): GeneList | string {
  const lines = text
    .replaceAll("−", "-")
    // Converts decimal commas, as in 0,5.
    .replace(/([\t;] *-?\d+),(\d+(?:e[+-]?\d+)?)(?=\s*$)/gim, "$1.$2")
    .split(/[\r\n]+/)
    .map((line) =>
      line
        .replace(/^\s*c\(|^\s*\[\d+\]/, "")
        .split(/[\s,;"'()[\]]+/)
        .filter(Boolean),
    )
    .filter((cells) => cells.length > 0 && !cells[0].startsWith("#"));
  const hasWeight = (cells: string[]) => cells.length === 2 && Number.isFinite(Number(cells[1]));
  const weighted = lines.some(hasWeight);
  const [first] = lines;
  const hasHeading =
    first &&
    (weighted
      ? !hasWeight(first) && first.length >= 2 && !/^(NA|NaN)$/i.test(first[1])
      : HEADING.test(first.join(" ")));
  const rows = lines.slice(hasHeading ? 1 : 0);

  const invalidRow = rows.find((cells) => (weighted ? !hasWeight(cells) : cells.some(isFraction)));
  if (invalidRow)
    return `“${invalidRow.join(" ").slice(0, 60)}” is not a valid line. Enter only symbols, or one symbol and one weight on every line.`;
  if (!weighted) return { genes: [...new Set(rows.flat())], weights: [] };
  return { genes: rows.map(([gene]) => gene), weights: rows.map(([, weight]) => Number(weight)) };
}

/** False for an integer, which may be a feature id. */
function isFraction(cell: string): boolean {
  return Number.isFinite(Number(cell)) && !/^\d+$/.test(cell);
}
