// GenePattern's CLS format: categorical or numeric labels, in the expression file's sample order.
import { createInputError } from "@metafactor/errors";
import { createLimitError, type InputLimits } from "../limits";
import { createTableFromColumns } from "../table/tables";
import { forEachLine } from "../stream/text";
import type { DataFile, TextTable } from "../types";

export async function readCls(file: DataFile, limits: InputLimits): Promise<TextTable> {
  const lines: { line: number; words: string[] }[] = [];
  let cellCount = 0;
  await forEachLine(file, limits, (text, line) => {
    const words = text.replace(/^\s*#/, "").split(/\s+/).filter(Boolean);
    if ((cellCount += words.length) > limits.tableCells)
      throw createLimitError(limits, "tableCells", file.name, line);
    if (words.length > 0) lines.push({ line, words });
  });
  const createError = (index: number, message: string, remedy = "Correct it.") =>
    createInputError({ file: file.name, line: lines[index]?.line, message, remedy });
  if (lines.length < 3) throw createError(0, "A CLS file has at least three lines.");
  const createTable = (columns: [string, string[]][]) => ({
    ...createTableFromColumns(
      file.name,
      [["", columns[0][1].map(() => "")], ...columns],
      lines[2].line,
    ),
    positional: true,
  });

  if (lines[0].words[0] === "numeric") {
    const columns: [string, string[]][] = [];
    for (let index = 1; index < lines.length; index += 2) {
      if (lines[index + 1]?.words.length !== lines[2].words.length) {
        throw createError(index, `This name is not followed by ${lines[2].words.length} values.`);
      }
      columns.push([lines[index].words.join(" "), lines[index + 1].words]);
    }
    return createTable(columns);
  }

  const [sampleCount, classCount] = lines[0].words.map(Number);
  const names = lines[1].words;
  const labels = lines.slice(2).flatMap(({ words }) => words);
  const distinctLabels = [...new Set(labels)];
  if (labels.length !== sampleCount)
    throw createError(2, `There are ${labels.length} labels for ${sampleCount} samples.`);
  if (names.length !== classCount || distinctLabels.length > classCount) {
    throw createError(
      1,
      `There are ${names.length} names and ${distinctLabels.length} labels for ${classCount} classes.`,
    );
  }
  const classNames = new Set(names);
  if (distinctLabels.every((label) => classNames.has(label)))
    return createTable([["class", labels]]);
  // GenePattern reads a numeric label as an index into `names`; GSEA uses order of first
  // appearance. Accept only labels on which both agree.
  if (!distinctLabels.every((label, index) => label === String(index))) {
    throw createError(
      2,
      "Programs differ on which class each of these labels is.",
      "Write the classes' names instead.",
    );
  }
  return createTable([["class", labels.map((label) => names[Number(label)])]]);
}
