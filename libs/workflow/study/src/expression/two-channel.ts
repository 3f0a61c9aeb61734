import { formatNameList } from "@metafactor/analysis";
import { createInputError } from "@metafactor/errors";
import { getColumn, createMatrix } from "@metafactor/matrix";
import { computeLoessRatios } from "@metafactor/normalize";
import type { ExpressionData } from "./expression";
import { formatCount, type DiagnosticCollector } from "../diagnostics/diagnostics";

const CHANNEL = /^(.+)[-_. ](?:(cy5|red|r)|cy3|green|g)$/i;

/** Converts each array's red and green columns to one column of loess-normalised log2 ratios. */
export function toRatios(expression: ExpressionData, notes: DiagnosticCollector): ExpressionData {
  const { matrix, file, getLocation } = expression;
  const arrays = new Map<string, { red: number[]; green: number[] }>();
  matrix.columnIds.forEach((id, column) => {
    const [, name = id, red] = CHANNEL.exec(id) ?? [];
    if (!arrays.has(name)) arrays.set(name, { red: [], green: [] });
    arrays.get(name)![red ? "red" : "green"].push(column);
  });
  const unpaired = [...arrays].filter(
    ([, { red, green }]) => red.length !== 1 || green.length !== 1,
  );
  if (unpaired.length > 0) {
    throw createInputError({
      file,
      message: `loess needs one red and one green column for each array, which ${formatNameList(unpaired.map(([name]) => name))} lack.`,
      remedy: "Name them as `A1_Cy5` and `A1_Cy3`, or `A1_R` and `A1_G`. Ratios need no loess.",
    });
  }
  if (!matrix.values.some((value) => value > 30)) {
    throw createInputError({
      file,
      message: "These values are logarithms, and loess needs intensities.",
      remedy: "Give the untransformed intensities.",
    });
  }
  const channels = [...arrays.values()];
  const ratios = createMatrix(matrix.rowIds, [...arrays.keys()]);
  channels.forEach(({ red, green }, j) => {
    let start = 0;
    const [r, g] = [getColumn(matrix, red[0]), getColumn(matrix, green[0])];
    for (const rows of expression.chips ?? [r.length]) {
      computeLoessRatios(r.subarray(start, start + rows), g.subarray(start, start + rows)).forEach(
        (value) => (ratios.values[start++ * channels.length + j] = value),
      );
    }
  });
  notes.addInfo(
    `log2(red / green) of ${formatCount(channels.length, "array")}, corrected by loess`,
  );
  return {
    ...expression,
    matrix: ratios,
    samples: undefined,
    getLocation: (feature, sample) => getLocation(feature, channels[sample].red[0]),
  };
}
