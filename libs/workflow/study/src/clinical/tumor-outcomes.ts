// Outcomes from one table whose columns are named by options instead of an analysis file.
import type { OutcomeDefinition } from "@metafactor/analysis";
import { createInputError } from "@metafactor/errors";
import type { TextTable } from "@metafactor/formats";
import type { DiagnosticCollector } from "../diagnostics/diagnostics";
import { findNormalsByBarcode } from "../samples/describe-samples";
import { findRepeatedSamples } from "../samples/patients";
import { findHeader, type SampleSheet } from "../samples/sample-sheet";
import { readOutcomes } from "./outcomes";

/** Reads the outcomes of the samples of `sheet` that have a row in `table` and are not normal tissue. */
export function readTumorOutcomes(
  sheet: SampleSheet,
  table: TextTable,
  outcome: OutcomeDefinition,
  diagnostics: DiagnosticCollector,
) {
  const normals = new Set(findNormalsByBarcode(sheet, diagnostics));
  const tumors = sheet.selectSamples(
    (sample) => sheet.hasSample(sample) && !normals.has(sheet.samples[sample]),
  );
  const time = outcome.time && splitTimeColumns(outcome.time, table.header);
  const locateHeader = () => ({ file: table.file, line: table.headerLine });
  return readOutcomes(
    tumors,
    { ...outcome, time },
    locateHeader,
    diagnostics,
    findRepeatedSamples(tumors),
  );
}

/** `a,b` names two columns, unless one column has that whole name. */
export function splitTimeColumns(time: string | string[], header: string[]): string[] {
  if (Array.isArray(time)) return time;
  if (header.includes(findHeader(time, header))) return [time];
  const names = time.split(",").map((name) => name.trim());
  if (names.length <= 2) return names;
  throw createInputError({
    message: `\`time\` lists ${names.length} columns.`,
    remedy: "Give one, or two: for events, then for censored patients.",
  });
}
