// Guesses a study's outcome from its sample tables, as lines of a drafted analysis file.
import { timeUnitSchema } from "@metafactor/analysis";
import { isNumber, type TextTable } from "@metafactor/formats";
import { isCensoringName, isOutcomeName } from "../clinical/clinical-names";
import { hasAmbiguousCoding } from "../clinical/outcomes";

export interface DraftColumn {
  name: string;
  table: TextTable;
  /** One for each row of `table`. Undefined where the value is missing. */
  cells: (string | undefined)[];
  levels: string[];
}

interface OutcomeColumns {
  /** One time column, or two: the first for events and the second for censored patients. */
  times: DraftColumn[];
  event: DraftColumn;
  /** Known only for two time columns. */
  eventValue?: string;
}

const TIME = /time|months|days|years|weeks|follow|surv/i;
const EVENT = /event|status|dead|death|vital|relapse|recur|metasta|^e[._]/i;
const EVENT_TIME = /death|event|relapse|recur|progress|metasta/i;
const CENSORING_TIME = /follow|contact|alive|censor/i;
const PLAIN_EVENT = /^([01](\.0)?(:.*)?|true|false|yes|no)$/i;

/**
 * Uncertain settings are written as YAML comments. `formatValue` formats a value as one line of
 * YAML.
 */
export function draftOutcome(
  columns: DraftColumn[],
  formatValue: (value: unknown) => string,
): string[] | undefined {
  const outcome = findOutcomeColumns(columns);
  if (!outcome) return undefined;
  const { times, event, eventValue } = outcome;
  const names = times.map(({ name }) => name);
  const unit = findUnit(times[0]);
  const longest = times
    .flatMap(({ levels }) => levels)
    .reduce((max, cell) => Math.max(max, parseFloat(cell)), 0);
  const isPlain =
    event.levels.every((level) => PLAIN_EVENT.test(level)) &&
    !hasAmbiguousCoding(event.name, event.levels);
  return [
    "outcome: # CHECK: chosen by the columns' names",
    `  time: ${formatValue(names.length === 1 ? names[0] : names)}`,
    unit
      ? `  unit: ${unit}`
      : `  # FILL IN: unit: days, weeks, months or years; the longest time is ${longest}`,
    `  event: ${formatValue(event.name)}`,
    ...(eventValue !== undefined
      ? [`  eventValue: ${formatValue(eventValue)} # CHECK: the status that has the first time`]
      : isPlain
        ? []
        : [`  # FILL IN: eventValue: which of ${formatValue(event.levels)}`]),
  ];
}

function findUnit({ name }: DraftColumn) {
  return timeUnitSchema.options.find((unit) => name.toLowerCase().includes(unit.slice(0, -1)));
}

/**
 * The time and event columns whose names share the most words, unless follow-up is split by status.
 */
function findOutcomeColumns(columns: DraftColumn[]): OutcomeColumns | undefined {
  const times = columns.filter(
    ({ name, levels }) =>
      (TIME.test(name) || /^t[._]/.test(name)) &&
      !/(^|[\W_])age|birth|year[\W_]of/i.test(name) &&
      levels.every(isNumber),
  );
  const events = columns.filter(
    ({ name, levels }) =>
      (EVENT.test(name) || isCensoringName(name) || (isOutcomeName(name) && !TIME.test(name))) &&
      levels.length > 1 &&
      levels.length <= 4,
  );
  const splitWords = (name: string) => name.toLowerCase().split(/[^a-z]+/);
  const pairs = times
    .filter(({ levels }) => levels.length > 6)
    .flatMap((time) =>
      events.map((event) => ({
        times: [time],
        event,
        shared: splitWords(time.name).filter((word) => splitWords(event.name).includes(word))
          .length,
      })),
    );
  const best = pairs.sort((a, b) => b.shared - a.shared).at(0);
  const split = events.flatMap((event) => findSplitFollowUp(times, event) ?? []).at(0);
  return split && (!best?.shared || split.times.includes(best.times[0])) ? split : best;
}

/**
 * Finds an event time column that is filled for only one status, and a follow-up column for the
 * others.
 */
function findSplitFollowUp(times: DraftColumn[], event: DraftColumn): OutcomeColumns | undefined {
  const candidates = times.filter((time) => time.table === event.table && time !== event);
  const getCoverage = (time: DraftColumn, status: string) => {
    const cells = time.cells.filter((_, row) => event.cells[row] === status);
    return cells.filter((cell) => cell !== undefined).length / cells.length;
  };
  for (const eventTime of candidates.filter(({ name }) => EVENT_TIME.test(name))) {
    const eventValue = event.levels.find((status) => getCoverage(eventTime, status) > 0.5);
    const others = event.levels.filter((status) => status !== eventValue);
    if (eventValue === undefined || others.some((status) => getCoverage(eventTime, status) > 0.1))
      continue;
    const censoringTime = candidates.find(
      (time) =>
        CENSORING_TIME.test(time.name) &&
        findUnit(time) === findUnit(eventTime) &&
        others.some((status) => getCoverage(time, status) > 0.5),
    );
    if (censoringTime) return { times: [eventTime, censoringTime], event, eventValue };
  }
  return undefined;
}
