import type { StudyPool } from "@metafactor/classifier";
import { assignPatientFolds, MIN_GROUPED_STUDY_COUNT } from "@metafactor/evaluation";
import { computeSum, createRange } from "@metafactor/matrix";

const MAX_FOLD_COUNT = 5;

/**
 * The inner fold of each of the pool's concatenated patients. Folds are groups of whole studies with
 * similar numbers of events, so that tuning targets a new study. With too few studies, they
 * are those of `assignPatientFolds`.
 */
export function assignInnerFolds({ studies }: StudyPool): { folds: number[]; foldCount: number } {
  const cohorts = studies.map(({ cohort }) => cohort);
  if (cohorts.length < MIN_GROUPED_STUDY_COUNT) {
    const folds = cohorts.flatMap((cohort) =>
      assignPatientFolds(cohort.values.columnIds, cohort, MAX_FOLD_COUNT),
    );
    return { folds, foldCount: MAX_FOLD_COUNT };
  }
  const eventCounts = cohorts.map(({ events }) => computeSum(events.filter(Number.isFinite)));
  const totals = createRange(Math.min(MAX_FOLD_COUNT, cohorts.length)).fill(0);
  const studyFolds = cohorts.map(() => 0);
  for (const study of createRange(cohorts.length).sort((a, b) => eventCounts[b] - eventCounts[a])) {
    studyFolds[study] = totals.indexOf(Math.min(...totals));
    totals[studyFolds[study]] += eventCounts[study];
  }
  return {
    folds: cohorts.flatMap(({ events }, study) => Array.from(events, () => studyFolds[study])),
    foldCount: totals.length,
  };
}
