import { formatNameList } from "@metafactor/analysis";
import { getLabels, getLevels, maskUnknownCodes } from "../samples/column";
import type { DiagnosticCollector } from "../diagnostics/diagnostics";
import { createSettingLocation } from "../diagnostics/problems";
import { findHeader, type SampleSheet } from "../samples/sample-sheet";

/** For each of `names`, the level of each sample, or null if the value or the column is missing. */
export function readStrata(
  sheet: SampleSheet,
  names: string[],
  notes: DiagnosticCollector,
): (string | null)[][] {
  return names.map((name) => {
    if (!sheet.columnNames.includes(findHeader(name, sheet.columnNames)))
      return sheet.samples.map(() => null);
    const labels = getLabels(
      maskUnknownCodes(sheet.getColumn(name, createSettingLocation("samples"))),
    );
    notes.addInfo(`Strata of ${name}: ${formatNameList(getLevels(labels))}`);
    return labels;
  });
}
