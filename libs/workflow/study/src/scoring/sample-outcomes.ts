import type { OutcomeDefinition } from "@metafactor/analysis";
import { alignOutcomes } from "@metafactor/evaluation";
import { type DataFile, readTable } from "@metafactor/formats";
import { createMatrix } from "@metafactor/matrix";
import { readTumorOutcomes } from "../clinical/tumor-outcomes";
import { DiagnosticCollector } from "../diagnostics/diagnostics";
import { joinSampleTables } from "../samples/join-samples";
import { SampleSheet } from "../samples/sample-sheet";

/** The outcomes of `samples` in a sample table, with NaN for all but one tumour of each known patient. */
export async function readSampleOutcomes(
  file: DataFile,
  samples: string[],
  outcome: OutcomeDefinition,
) {
  const diagnostics = new DiagnosticCollector();
  const table = await readTable(file);
  const expression = { matrix: createMatrix([], samples), file: table.file, transposed: false };
  const all = new SampleSheet(samples, joinSampleTables([table], expression, diagnostics));
  const known = readTumorOutcomes(all, table, outcome, diagnostics);
  const { isFavorable } = known;
  return { ...alignOutcomes(samples, known), isFavorable, file: table.file, ...diagnostics };
}
