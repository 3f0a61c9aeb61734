import { formatNameList, type OutcomeDefinition } from "@metafactor/analysis";
import { createInputError } from "@metafactor/errors";
import {
  areLikelyMeasurements,
  readTable,
  rejectTotalRow,
  type DataFile,
  type TextTable,
} from "@metafactor/formats";
import { createRange, type Matrix } from "@metafactor/matrix";
import { isOutcomeName } from "../clinical/clinical-names";
import { encodeCovariate, toMatrix } from "../clinical/covariates";
import { readUniqueIds } from "../samples/join-samples";
import { DiagnosticCollector, type DiagnosticMessages } from "../diagnostics/diagnostics";
import { readTumorOutcomes, splitTimeColumns } from "../clinical/tumor-outcomes";
import { findPatientColumns } from "../samples/patients";
import { mapCollectingProblems } from "../diagnostics/problems";
import { findHeader, SampleSheet } from "../samples/sample-sheet";
import type { StudyOutcomes } from "../types";

const ID_HEADING = /^(id|(sample|patient)([ ._]?id)?)$/i;

/**
 * Every column except the ids and the outcomes is a candidate. `candidates` is candidates ×
 * patients.
 */
export async function prepareSurvivalTable(
  file: DataFile,
  outcome: OutcomeDefinition & { time: string | string[] },
  categorical: string[] = [],
): Promise<StudyOutcomes & DiagnosticMessages & { candidates: Matrix }> {
  const notes = new DiagnosticCollector();
  const table = await readTable(file);
  const header = { file: table.file, line: table.headerLine };
  rejectTotalRow(
    table.file,
    table.rows.map(([first]) => first),
    table.lines,
  );
  const time = splitTimeColumns(outcome.time, table.header);
  const used = [...time, outcome.event].map((name) => findHeader(name, table.header));
  const idColumn = findIdColumn(table, used);
  const tableIds = idColumn < 0 ? [] : readUniqueIds(table, idColumn);
  const ids = table.lines.map((line, row) => tableIds[row] || `line ${line}`);
  const all = new SampleSheet(ids, [{ table, rows: createRange(ids.length), idColumn }]);
  const outcomes = readTumorOutcomes(all, table, outcome, notes);
  const known = new Set(outcomes.samples);
  const sheet = all.selectSamples((sample) => known.has(ids[sample]));
  const hasOutcome = sheet.samples.map(() => true);

  mapCollectingProblems(categorical, (name) => sheet.getColumn(name, header));
  const patients = findPatientColumns(all).map(({ name }) => name);
  const isId = (name: string) => ID_HEADING.test(name) || patients.includes(name);
  const names = table.header.filter(
    (name, columnIndex) =>
      name !== "" && columnIndex !== idColumn && !used.includes(name) && !isId(name),
  );
  const otherOutcomes = names.filter(isOutcomeName);
  if (otherOutcomes.length > 0) {
    notes.addWarning(
      `Columns that are named as outcomes are not candidates: ${formatNameList(otherOutcomes, 50)}. Rename any that is known at the start of follow-up.`,
    );
  }
  const candidateNames = new Set(names).difference(new Set(otherOutcomes));
  const variables = mapCollectingProblems([...candidateNames], (name) => {
    const coded = encodeCovariate(
      sheet.getColumn(name, header),
      sheet.isSameColumnAsAny(name, categorical),
      hasOutcome,
      notes,
    );
    if (typeof coded !== "string") return coded;
    notes.addWarning(`The column ${formatNameList([name])} ${coded}, so it is not a candidate.`);
    return [];
  }).flat();
  if (variables.length === 0) {
    const remedy = "Add columns that vary, besides the ids, the time and the event.";
    throw createInputError({ ...header, message: "There are no candidates.", remedy });
  }
  return { ...outcomes, candidates: toMatrix(variables, sheet.samples), ...notes };
}

/**
 * Index of the id column, or −1: the first, unless it cannot hold ids and another has an id
 * heading.
 */
function findIdColumn({ header, rows }: TextTable, used: string[]): number {
  const first = rows.map(([cell]) => cell);
  const isUnique = (columnIndex: number) =>
    new Set(rows.map((cells) => cells[columnIndex])).size === rows.length;
  const ids = createRange(header.length).filter((columnIndex) =>
    ID_HEADING.test(header[columnIndex]),
  );
  const headingIndex = ids.find(isUnique) ?? ids.at(0) ?? -1;
  if (used.includes(header[0]) || areLikelyMeasurements(first)) return headingIndex;
  return headingIndex > 0 && !isUnique(0) ? headingIndex : 0;
}
