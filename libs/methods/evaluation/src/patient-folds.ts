// Deterministic folds for the cross-validation inside a fit.
import { createRange } from "@metafactor/matrix";
import type { SurvivalOutcomes } from "./types";

/** With fewer studies, leaving one out would remove half of the data or more, so folds split each study. */
export const MIN_GROUPED_STUDY_COUNT = 3;

/** The indices of the patients whose event is not NaN, sorted by status, time and id. */
export function sortKnownPatients(
  ids: readonly string[],
  { years, events }: SurvivalOutcomes,
): number[] {
  return createRange(ids.length)
    .filter((i) => !Number.isNaN(events[i]))
    .sort((a, b) => events[b] - events[a] || years[a] - years[b] || (ids[a] < ids[b] ? -1 : 1));
}

/** Each patient's fold, stratified by status and time, whatever the order of `ids`. It is 0 if the event is NaN. */
export function assignPatientFolds(
  ids: readonly string[],
  outcomes: SurvivalOutcomes,
  foldCount: number,
): number[] {
  const folds = ids.map(() => 0);
  sortKnownPatients(ids, outcomes).forEach((patient, rank) => (folds[patient] = rank % foldCount));
  return folds;
}
