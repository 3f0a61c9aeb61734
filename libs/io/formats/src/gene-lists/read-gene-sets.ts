import { createInputError } from "@metafactor/errors";
import type { GeneSet } from "@metafactor/evaluation";
import Papa from "papaparse";
import { INPUT_LIMITS, type InputLimits, createLimitError } from "../limits";
import { cleanText } from "../text/scan";
import { readLines, createTextSource } from "../stream/text";
import type { NamedBytes } from "../types";

const LAYOUT_REMEDY =
  "Give each set a line: its name, a description and its genes, separated by tabs.";

/** Reads a GMT file. Empty sets are skipped, and identical duplicates are merged. */
export async function readGeneSets(
  file: NamedBytes,
  limits: InputLimits = INPUT_LIMITS,
): Promise<GeneSet[]> {
  const sets = new Map<string, GeneSet>();
  const createError = (line: number, message: string, remedy = LAYOUT_REMEDY) =>
    createInputError({ file: file.name, line, message, remedy });
  let cellCount = 0;

  await readLines(createTextSource(file, limits), (content, line) => {
    const [name = "", description = "", ...rest] = splitCells(content);
    if (name.startsWith("#")) return;
    const genes = [...new Set(rest)].filter((gene) => gene !== "");
    if ((cellCount += genes.length) > limits.tableCells)
      throw createLimitError(limits, "tableCells", file.name, line);
    if (genes.length === 0) {
      if (name !== "" && !content.includes("\t")) throw createError(line, "This line has no tabs.");
      return;
    }
    if (name === "") throw createError(line, "This set has no name.");
    const previous = sets.get(name);
    if (previous && previous.genes.join("\t") !== genes.join("\t")) {
      const message = `An earlier set is also called ${JSON.stringify(name.slice(0, 80))}.`;
      throw createError(line, message, "Rename or remove one.");
    }
    sets.set(name, { name, description, genes });
  });
  if (sets.size === 0) throw createError(1, "There are no gene sets.");
  return [...sets.values()];
}

/**
 * Splits `line` at tabs. Spreadsheets quote some cells; if the quoting is invalid, quotes are
 * literal.
 */
function splitCells(line: string): string[] {
  const { data, errors } = new Papa.Parser({ delimiter: "\t", newline: "\n" }).parse(
    line,
    0,
    false,
  ) as Papa.ParseResult<string[]>;
  return (errors.length > 0 ? line.split("\t") : (data[0] ?? [])).map(cleanText);
}
