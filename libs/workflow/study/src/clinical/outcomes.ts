import { formatNameList, formatSuggestion, type OutcomeDefinition } from "@metafactor/analysis";
import { createInputError } from "@metafactor/errors";
import { toNumber } from "@metafactor/formats";
import { createRange, computeSum } from "@metafactor/matrix";
import { isCensoringName, isResponseName } from "./clinical-names";
import { type SampleColumn, getLevels, maskUnknownCodes } from "../samples/column";
import { matchColumnValues, isSameValue } from "../samples/conditions";
import { checkMissingTimes, UNITS_PER_YEAR, readTimes } from "./follow-up";
import { formatCount, type DiagnosticCollector } from "../diagnostics/diagnostics";
import { selectOnePerPatient, rejectConflictingPatientIds } from "../samples/patients";
import {
  mapCollectingProblems,
  ProblemCollector,
  throwIfErrors,
  type SourceLocation,
} from "../diagnostics/problems";
import type { SampleSheet } from "../samples/sample-sheet";
import type { StudyOutcomes } from "../types";

/** The usual minimum for estimating one coefficient. */
const MIN_EVENT_COUNT = 10;

/** The names of the outcome's time and event columns. */
export function getOutcomeColumns(outcome?: OutcomeDefinition): string[] {
  return outcome ? [outcome.time ?? [], outcome.event].flat() : [];
}

/**
 * `locateKey` returns the source location of a key of `outcome`. Each group of `repeats`
 * contributes one sample.
 */
export function readOutcomes(
  sheet: SampleSheet,
  outcome: OutcomeDefinition,
  locateKey: (key: keyof OutcomeDefinition) => SourceLocation,
  notes: DiagnosticCollector,
  repeats: string[][],
): StudyOutcomes {
  const deduplicate = (known: number[]) =>
    selectOnePerPatient(sheet.samples, known, repeats, notes);
  const { time, unit, event } = outcome;
  const readValidStatuses = () => {
    const statuses = readStatuses(
      maskUnknownCodes(sheet.getColumn(event, locateKey("event"))),
      outcome,
      locateKey("eventValue"),
      notes,
    );
    rejectConflictingPatientIds(sheet.samples, statuses, repeats, locateKey("event"));
    return statuses;
  };
  if (time === undefined || unit === undefined) {
    const statuses = readValidStatuses();
    return readBinaryOutcomes(sheet, outcome, statuses, deduplicate, locateKey("event"), notes);
  }
  const timeNames = [time].flat();
  if (sheet.isSameColumnAsAny(event, timeNames)) {
    const message = "The time and the event are the same column.";
    throw createInputError({
      ...locateKey("event"),
      message,
      remedy: "Name the column of statuses.",
    });
  }
  const problems = new ProblemCollector();
  const columns = problems.runCheck(() =>
    mapCollectingProblems(timeNames, (name) =>
      maskUnknownCodes(sheet.getColumn(name, locateKey("time"))),
    ),
  );
  // The times are checked even if the statuses are invalid, and their problems are listed first.
  const statusProblems = new ProblemCollector();
  const statuses = statusProblems.runCheck(readValidStatuses)!;
  const times = problems.runCheck(() => columns && readTimes(columns, statuses, unit, notes))!;
  problems.runCheck(() => statusProblems.throwIfAny());
  problems.throwIfAny();
  checkMissingTimes(sheet, columns!, { times, statuses }, locateKey("time"), notes);

  const known = deduplicate(
    createRange(times.length).filter((sample) => !Number.isNaN(times[sample] + statuses[sample])),
  );
  const censoringTime = outcome.censorAt ?? Infinity;
  const events = Uint8Array.from(known, (sample) =>
    times[sample] > censoringTime ? 0 : statuses[sample],
  );
  const minTime = known.reduce(
    (minTime, sample) => Math.min(minTime, times[sample] || Infinity),
    Infinity,
  );
  if (minTime === Infinity || computeSum(events) === 0) {
    throw createInputError({
      ...locateKey(minTime === Infinity ? "time" : "event"),
      message: `No sample has ${minTime === Infinity ? "a status and a time above zero" : "an event"}.`,
      remedy: `Check the outcome's columns${outcome.censorAt ? ", and `censorAt`" : ""}.`,
    });
  }
  const years = Float64Array.from(
    known,
    (sample) => Math.min(times[sample] || minTime / 2, censoringTime) / UNITS_PER_YEAR[unit],
  );

  const unknown = sheet.samples.filter((_, sample) =>
    Number.isNaN(times[sample] + statuses[sample]),
  );
  if (unknown.length > 0) {
    notes.addWarning(
      `Left out of survival models because the time or status is missing: ${formatCount(unknown.length, "sample")} (${formatNameList(unknown)}).`,
    );
  }
  const zeros = known.filter((sample) => times[sample] === 0).length;
  if (zeros > 0) {
    notes.addWarning(
      `${formatCount(zeros, "time")} of zero became ${minTime / 2} ${unit}, half the smallest positive time.`,
    );
  }
  const eventCount = computeSum(events);
  if (eventCount < MIN_EVENT_COUNT) {
    notes.addWarning(
      `${formatCount(eventCount, "event")} ${eventCount === 1 ? "is" : "are"} too few for a survival model. With fewer than ${MIN_EVENT_COUNT}, estimates are unreliable and inclusion probabilities mostly reflect the prior.`,
    );
  }
  const longest = years.reduce((a, b) => Math.max(a, b)).toFixed(1);
  notes.addInfo(
    `${formatCount(computeSum(events), "event")} among ${formatCount(known.length, "patient")}, followed for up to ${longest} years`,
  );
  return { samples: known.map((sample) => sheet.samples[sample]), years, events };
}

function readBinaryOutcomes(
  { samples }: SampleSheet,
  { event, eventValue, favorable }: OutcomeDefinition,
  statuses: Float64Array,
  deduplicate: (known: number[]) => number[],
  location: SourceLocation,
  notes: DiagnosticCollector,
): StudyOutcomes {
  const known = deduplicate(
    createRange(samples.length).filter((sample) => !Number.isNaN(statuses[sample])),
  );
  const events = Uint8Array.from(known, (sample) => statuses[sample]);
  if (!events.includes(0) || !events.includes(1)) {
    throw createInputError({
      ...location,
      message: `${events.includes(1) ? "Every" : "No"} sample has an event.`,
      remedy: "Check the outcome's column.",
    });
  }
  const unknown = samples.filter((_, sample) => Number.isNaN(statuses[sample]));
  if (unknown.length > 0) {
    notes.addWarning(
      `Left out of models because the status is missing: ${formatCount(unknown.length, "sample")} (${formatNameList(unknown)}).`,
    );
  }
  const minorityCount = Math.min(computeSum(events), events.length - computeSum(events));
  if (minorityCount < MIN_EVENT_COUNT) {
    const isEvent = minorityCount === computeSum(events);
    const minority = favorable
      ? formatCount(minorityCount, isEvent ? "responder" : "non-responder")
      : `${formatCount(minorityCount, "patient")} ${isEvent ? "with" : "without"} the event`;
    notes.addWarning(
      `${minority} ${minorityCount === 1 ? "is" : "are"} too few for a model of the outcome. With fewer than ${MIN_EVENT_COUNT}, estimates are unreliable.`,
    );
  }
  if (favorable === undefined && (eventValue ?? [event]).some(isResponseName)) {
    notes.addWarning(
      `The event in ${formatNameList([event])} is treated as unfavourable, so a higher risk score predicts it. If it is a response, add \`favorable: true\` to the outcome.`,
    );
  }
  notes.addInfo(
    `${formatCount(computeSum(events), favorable ? "responder" : "event")} among ${formatCount(known.length, "patient")}, without times`,
  );
  return {
    samples: known.map((sample) => samples[sample]),
    years: new Float64Array(known.length).fill(NaN),
    ...(favorable ? { events: events.map((event) => 1 - event), isFavorable: true } : { events }),
  };
}

/**
 * 1 for an event, 0 for censoring, or NaN if unrecognised. Accepts cBioPortal's `1:DECEASED`
 * format.
 */
function parseStatus(cell: string): number {
  if (/^(true|t|yes|y|1:\D.*)$/i.test(cell) || toNumber(cell) === 1) return 1;
  return /^(false|f|no|n|0:\D.*)$/i.test(cell) || toNumber(cell) === 0 ? 0 : NaN;
}

/** Whether a column named like `censored` or `alive` lacks a label such as `0:LIVING` for its coding. */
export function hasAmbiguousCoding(name: string, levels: string[]): boolean {
  return isCensoringName(name) && !levels.some((cell) => /^0:\s*(cens|alive|living)/i.test(cell));
}

function readStatuses(
  column: SampleColumn,
  { eventValue: eventValues, time, favorable }: OutcomeDefinition,
  location: SourceLocation,
  notes: DiagnosticCollector,
): Float64Array {
  const levels = getLevels(column.cells);
  if (eventValues) {
    const all = column.getAllCells();
    throwIfErrors(
      eventValues
        .filter((value) => !all.some((cell) => isSameValue(cell, value)))
        .map((value) => ({
          ...location,
          message: `No sample has ${formatNameList([value])} in ${formatNameList([column.name])}.`,
          remedy: formatSuggestion(value, levels),
        })),
    );
    const censored = levels.filter(
      (cell) => !eventValues.some((value) => isSameValue(cell, value)),
    );
    const category = time ? "censored" : favorable ? "non-responders" : "non-events";
    const censoredMessage = `Counted as ${category}: ${formatNameList(censored, 10)}`;
    // A single other value means censored. With several, one may be a synonym of the event, so warn.
    if (censored.length > 1)
      notes.addWarning(`${censoredMessage}. Add any that means the event to \`eventValue\`.`);
    else if (censored.length > 0) notes.addInfo(censoredMessage);
    return Float64Array.from(matchColumnValues(column, eventValues), (event) => Number(event));
  }
  if (hasAmbiguousCoding(column.heading, levels) || hasAmbiguousCoding(column.name, levels)) {
    throw createInputError({
      ...location,
      message: `The event column ${formatNameList([column.heading])} is named as a censoring indicator, in which 1 can mean either censored or the event.`,
      remedy: `Say with \`eventValue\` (in a single step, \`--event-value\`) which of ${formatNameList(levels)} means the event.`,
    });
  }
  const invalidIndex = column.cells.findIndex(
    (cell) => cell !== undefined && Number.isNaN(parseStatus(cell)),
  );
  if (invalidIndex >= 0) {
    throw createInputError({
      ...column.getLocation(invalidIndex),
      message: `The status ${formatNameList([column.cells[invalidIndex]!])} is not 0 or 1, TRUE or FALSE, yes or no.`,
      remedy: `Correct it, or say with \`eventValue\` (in a single step, \`--event-value\`) which of ${formatNameList(levels)} means the event.`,
    });
  }
  return Float64Array.from(column.cells, (cell) => (cell === undefined ? NaN : parseStatus(cell)));
}
