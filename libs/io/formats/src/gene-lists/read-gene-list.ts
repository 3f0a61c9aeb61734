import { createInputError } from "@metafactor/errors";
import { GENE_HEADER_PATTERNS, readListRows } from "./list-rows";
import { isMissing, isNumber, toNumber } from "../text/numbers";
import { parseNumericColumn } from "../read-table";
import { rejectTotalRow } from "../table/id-checks";
import type { NamedBytes } from "../types";

const WEIGHT_HEADINGS = [
  /^(weights?|coef(ficients?)?|beta|loading)$/i,
  /^(log2?[ ._]?(fc|fold[ ._]?change)|sign|direction)$/i,
];
const RATIO_HEADING = /^(hr|or|fc|(hazard|odds)[ ._]?ratio|fold[ ._]?change)$/i;
const DIRECTIONS = new Map(Object.entries({ up: "1", "+": "1", down: "-1", "-": "-1" }));

export interface GeneList {
  genes: string[];
  weights: number[];
  /** Headings of the numeric columns that were not used as weights. */
  unused: string[];
}

/** Reads one gene per line, with optional weights and header. Duplicate genes are merged. */
export async function readGeneList(file: NamedBytes): Promise<GeneList> {
  const table = await readListRows(file);
  const { header, rows, lines } = table;
  const findColumn = (patterns: RegExp[]) =>
    patterns
      .map((pattern) => header.findIndex((name) => pattern.test(name)))
      .find((index) => index >= 0);
  const isWeight = (cell = "") => isNumber(cell) || DIRECTIONS.has(cell.toLowerCase());
  const isHeaderless =
    findColumn([...GENE_HEADER_PATTERNS, ...WEIGHT_HEADINGS]) === undefined &&
    header.every((cell, index) => isWeight(cell) || !isWeight(rows.at(0)?.[index]));
  if (isHeaderless && rows.length === 0 && header.length > 1 && !isWeight(header[1])) {
    const remedy = "Give each gene a line of its own.";
    throw createInputError({
      file: file.name,
      line: table.headerLine,
      message: "There is only one line.",
      remedy,
    });
  }
  if (isHeaderless) {
    rows.unshift(header);
    lines.unshift(table.headerLine);
  }
  const geneColumn = isHeaderless ? 0 : (findColumn(GENE_HEADER_PATTERNS) ?? 0);
  const weightColumn = isHeaderless && isWeight(header[1]) ? 1 : findColumn(WEIGHT_HEADINGS);
  const geneRows = [...rows.keys()].filter((row) => !isMissing(rows[row][geneColumn]));
  rejectTotalRow(
    file.name,
    rows.map((cells) => cells[geneColumn]),
    lines,
  );
  const createError = (line: number, message: string, remedy: string) =>
    createInputError({ file: file.name, line, message, remedy });

  let values: ArrayLike<number> = geneRows.map(() => 1);
  if (weightColumn !== undefined) {
    for (const cells of rows) {
      cells[weightColumn] =
        DIRECTIONS.get(cells[weightColumn].toLowerCase()) ?? cells[weightColumn];
    }
    values = parseNumericColumn(table, weightColumn, geneRows);
  } else {
    // With equal weights, up- and down-regulated genes would cancel in the score.
    const signedColumn = header.findIndex(
      (name, index) =>
        index !== geneColumn &&
        hasBothDirections(
          name,
          geneRows.map((row) => rows[row][index]),
        ),
    );
    if (signedColumn >= 0) {
      throw createError(
        table.headerLine,
        `Column ${signedColumn + 1} appears to mark up- and down-regulated genes, but is not recognised as a weight column.`,
        'Give it the heading "weight" (for a ratio, take its logarithm first), or remove it to weight the genes equally.',
      );
    }
  }
  const weights = new Map<string, number>();
  geneRows.forEach((row, index) => {
    const gene = rows[row][geneColumn];
    const quoted = JSON.stringify(gene.slice(0, 80));
    if (gene.includes("\n")) {
      throw createError(
        lines[row],
        `${quoted} has a line break.`,
        "Give each gene a row of its own.",
      );
    }
    if (!Number.isFinite(values[index])) {
      throw createError(lines[row], `${quoted} has no weight.`, "Give it one, or remove the line.");
    }
    if ((weights.get(gene) ?? values[index]) !== values[index]) {
      throw createError(
        lines[row],
        `${quoted} has another weight above.`,
        "Keep one of the lines.",
      );
    }
    weights.set(gene, values[index]);
  });
  const nonzero = [...weights].filter(([, weight]) => weight !== 0);
  if (nonzero.length === 0) {
    throw createError(
      table.headerLine,
      "There are no genes with a weight.",
      "Give each gene a line.",
    );
  }
  return {
    genes: nonzero.map(([gene]) => gene),
    weights: nonzero.map(([, weight]) => weight),
    unused: header.filter(
      (_, index) => weightColumn === undefined && index !== geneColumn && isWeight(rows[0][index]),
    ),
  };
}

/**
 * Whether `cells` hold both directions. Direction words and numbers are tested separately, since a
 * single `-` among numbers is a missing value.
 */
function hasBothDirections(heading: string, cells: string[]): boolean {
  if (/strand|orientation/i.test(heading)) return false;
  const hasValuesOnBothSides = (values: number[], neutral: number) =>
    values.some((value) => value < neutral) && values.some((value) => value > neutral);
  const directions = cells.map((cell) => Number(DIRECTIONS.get(cell.toLowerCase())));
  const neutral = RATIO_HEADING.test(heading) ? 1 : 0;
  return hasValuesOnBothSides(directions, 0) || hasValuesOnBothSides(cells.map(toNumber), neutral);
}
