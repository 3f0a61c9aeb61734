import { formatNameList } from "@metafactor/analysis";
import {
  type CovariateModel,
  type CovariateTable,
  getCovariateNames,
  isEncodable,
} from "@metafactor/covariates";
import { createInputError } from "@metafactor/errors";
import { type DataFile, readSampleTable } from "@metafactor/formats";
import { createMatrix } from "@metafactor/matrix";
import { encodeColumn, findCovariateColumn } from "../clinical/covariate-table";
import { DiagnosticCollector, formatCount } from "../diagnostics/diagnostics";
import { getLevels, maskUnknownCodes } from "../samples/column";
import { joinSampleTables } from "../samples/join-samples";
import { SampleSheet } from "../samples/sample-sheet";

/** A value further than this many standard deviations from the training mean causes a warning. */
const MAX_STANDARD_SCORE = 8;

/** Reads the covariates of `model` in their training coding. Every sample needs a row, and every covariate a column. */
export async function readNewCovariates(
  file: DataFile,
  { ids, expressionName }: { ids: string[]; expressionName: string },
  model: CovariateModel,
  diagnostics: DiagnosticCollector,
): Promise<CovariateTable> {
  const table = await readSampleTable(file);
  const target = { matrix: createMatrix([], ids), file: expressionName, transposed: false };
  // The join's warnings are discarded, since the table may describe other samples too.
  const sheet = new SampleSheet(ids, joinSampleTables([table], target, new DiagnosticCollector()));
  const absentIds = ids.filter((_, sample) => !sheet.hasSample(sample));
  if (absentIds.length > 0) {
    throw createInputError({
      file: table.file,
      message: `There is no row for ${formatCount(absentIds.length, "sample")} of the expression file: ${formatNameList(absentIds)}.`,
      remedy: "Add a row for each, with NA for any unknown value.",
    });
  }
  const names = getCovariateNames(model);
  const absentNames = names.filter((name) => !findCovariateColumn(sheet, name));
  if (absentNames.length > 0) {
    throw createInputError({
      file: table.file,
      line: table.headerLine,
      message: `There is no column for ${formatNameList(absentNames, 20)}, which the model uses.`,
      remedy: "Add a column for each. If it was not recorded, fill it with NA, and it is imputed.",
    });
  }
  const columns = names.map((name) => {
    const source = findCovariateColumn(sheet, name)!;
    const column = encodeColumn(name, source, true, diagnostics);
    const { cells } = maskUnknownCodes(source);
    const isUsable = column.values.map(
      (value) => value !== null && isEncodable(model.terms, name, value),
    );
    const unusableCells = getLevels(cells.filter((_, sample) => !isUsable[sample]));
    const imputedIds = ids.filter((_, sample) => !isUsable[sample]);
    if (imputedIds.length > 0) {
      const cause =
        unusableCells.length > 0
          ? ` The model cannot use the values ${formatNameList(unusableCells)}.`
          : "";
      diagnostics.addWarning(
        `${formatNameList([name])} is imputed for ${formatCount(imputedIds.length, "sample")}: ${formatNameList(imputedIds)}.${cause}`,
      );
    }
    const term = model.terms.find(
      ({ covariate, level }) => covariate === name && level === undefined,
    );
    const outlierIds = ids.filter((_, sample) => {
      const value = column.values[sample];
      return (
        term &&
        typeof value === "number" &&
        Math.abs(value - term.mean) > MAX_STANDARD_SCORE * term.standardDeviation
      );
    });
    if (outlierIds.length > 0) {
      diagnostics.addWarning(
        `${formatNameList([name])} is far from its training values in ${formatNameList(outlierIds)}. Check its unit.`,
      );
    }
    return column;
  });
  return { samples: ids, columns };
}
