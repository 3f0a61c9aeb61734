// Reads follow-up times, from one column or from one for each status.
import { formatNameList, type TimeUnit } from "@metafactor/analysis";
import { createInputError } from "@metafactor/errors";
import { isNumber } from "@metafactor/formats";
import { createRange } from "@metafactor/matrix";
import { isOutcomeName } from "./clinical-names";
import type { SampleColumn } from "../samples/column";
import { formatCount, type DiagnosticCollector } from "../diagnostics/diagnostics";
import { mapCollectingProblems, throwIfErrors, type SourceLocation } from "../diagnostics/problems";
import type { SampleSheet } from "../samples/sample-sheet";

export const UNITS_PER_YEAR: Record<TimeUnit, number> = {
  years: 1,
  months: 12,
  weeks: 365.25 / 7,
  days: 365.25,
};
const MAX_YEARS = 100;
/** A maximum follow-up outside this range probably indicates a wrong time unit. */
const PLAUSIBLE_YEARS = { min: 0.5, max: 40 };
/** By how much the fraction of missing times may differ between events and censored patients. */
const MISSING_FRACTION_DIFFERENCE = { warning: 0.2, error: 0.5 };
/** Fewer missing times than this may all have one status by chance. */
const MIN_MISSING_COUNT = 4;

/** Of two `columns`, the first is read for status 1 and the second for any other. */
export function readTimes(
  columns: SampleColumn[],
  statuses: Float64Array | undefined,
  unit: TimeUnit,
  notes: DiagnosticCollector,
): Float64Array {
  const getColumnIndex = (sample: number) => (statuses?.[sample] === 1 ? 0 : columns.length - 1);
  const getLocation = (sample: number) => columns[getColumnIndex(sample)].getLocation(sample);
  const values = mapCollectingProblems(columns, (column, index) =>
    column.parseNumbers((sample) => getColumnIndex(sample) === index),
  );
  const times = values[0].map((_, sample) => values[getColumnIndex(sample)][sample]);
  throwIfErrors(
    createRange(times.length)
      .filter((sampleIndex) => times[sampleIndex] < 0)
      .map((sampleIndex) => ({
        ...getLocation(sampleIndex),
        message: `The time ${times[sampleIndex]} is negative.`,
        remedy: "Correct it, or write NA if it is not known.",
      })),
  );
  const longest = times.reduce((max, time) => (time > max ? time : max), 0);
  const years = longest / UNITS_PER_YEAR[unit];
  if (years > MAX_YEARS) {
    const likelyUnit = (["months", "days"] as const).find(
      (other) => longest / UNITS_PER_YEAR[other] <= PLAUSIBLE_YEARS.max,
    );
    throw createInputError({
      ...getLocation(times.indexOf(longest)),
      message: `A follow-up of ${longest} ${unit} exceeds ${MAX_YEARS} years.`,
      remedy: likelyUnit
        ? `If these are ${likelyUnit}, set the unit to \`${likelyUnit}\`.`
        : "Correct it.",
    });
  }
  if (longest > 0 && (years < PLAUSIBLE_YEARS.min || years > PLAUSIBLE_YEARS.max)) {
    notes.addWarning(`The longest follow-up is ${longest} ${unit}: check the unit.`);
  }
  return times;
}

/** Patients without a time are left out, which biases every estimate if they share a status. */
export function checkMissingTimes(
  sheet: SampleSheet,
  columns: SampleColumn[],
  { times, statuses }: Record<"times" | "statuses", Float64Array>,
  location: SourceLocation,
  notes: DiagnosticCollector,
): void {
  const groups = [0, 1].map((status) => {
    const samples = createRange(times.length).filter((sample) => statuses[sample] === status);
    const missing = samples.filter((sample) => Number.isNaN(times[sample]));
    return { samples, missing, fraction: missing.length / samples.length };
  });
  // An empty group has the fraction NaN, and fails every comparison.
  const status = groups[1].fraction > groups[0].fraction ? 1 : 0;
  const { samples, missing, fraction } = groups[status];
  const difference = fraction - groups[1 - status].fraction;
  const isAllMissing = fraction === 1 && difference > 0;
  const isSuspect =
    missing.length >= MIN_MISSING_COUNT && difference >= MISSING_FRACTION_DIFFERENCE.warning;
  if (!isAllMissing && !isSuspect) return;

  const { name } = status === 1 ? columns[0] : columns[columns.length - 1];
  const group =
    status === 1
      ? `${formatCount(samples.length, "patient")} with the event`
      : formatCount(samples.length, "censored patient");
  const message = `The time ${formatNameList([name])} is missing for ${missing.length} of ${group}, so leaving them out biases the results.`;
  const complement = sheet.columnNames.find((other) => {
    if (!isOutcomeName(other) || sheet.isSameColumnAsAny(other, [name])) return false;
    const { cells } = sheet.getColumn(other, location);
    const numbers = missing.map((sample) => cells[sample] ?? "").filter(isNumber);
    return 2 * numbers.length > missing.length && numbers.some((cell) => !/^[012]$/.test(cell));
  });
  const pair = [name, complement ?? "COLUMN"];
  if (status === 1) pair.reverse();
  const remedy =
    columns.length > 1
      ? "In `time`, list the column for events first and the column for censored patients second. Fill in any missing times."
      : `If their follow-up is in another column, list both, that of events first: \`time: [${pair.join(", ")}]\` (in a single step, \`--time ${pair.join(",")}\`). Otherwise fill in the times.`;
  if (isAllMissing || difference >= MISSING_FRACTION_DIFFERENCE.error)
    throw createInputError({ ...location, message, remedy });
  notes.addWarning(`${message} ${remedy}`);
}
