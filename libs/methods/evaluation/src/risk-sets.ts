import { createRange } from "@metafactor/matrix";
import type { SurvivalOutcomes } from "./types";

/** The patients whose follow-up ends at one time. */
export interface EventTimeGroup {
  years: number;
  failed: number[];
  censored: number[];
}

/** Groups patients by descending time, so that each risk set is the union of the groups so far. */
export function groupByDescendingTime(
  { years, events }: SurvivalOutcomes,
  patients = createRange(years.length),
): EventTimeGroup[] {
  const timeGroups: EventTimeGroup[] = [];
  for (const patient of patients.toSorted((a, b) => years[b] - years[a])) {
    if (timeGroups.at(-1)?.years !== years[patient]) {
      timeGroups.push({ years: years[patient], failed: [], censored: [] });
    }
    timeGroups[timeGroups.length - 1][events[patient] ? "failed" : "censored"].push(patient);
  }
  return timeGroups;
}
