// The points of a calibration plot: predicted and observed probabilities, by quantile of the predicted one.
import { estimateKaplanMeier, estimateSurvivalAt, selectOutcomes } from "@metafactor/evaluation";
import {
  type CalibrationCurve,
  type CalibrationPoint,
  POOLED_STUDY,
  type ScoredCohort,
  serializeKey,
} from "@metafactor/learning";
import { computeMean, computeRanks, createRange } from "@metafactor/matrix";
import { type EventProbabilities, getEventProbabilities } from "./event-probabilities";

const MIN_GROUP_COUNT = 2;
const MAX_GROUP_COUNT = 10;
const EVENTS_PER_GROUP = 15;

export interface KeyedCohort {
  key: Omit<CalibrationCurve, "points">;
  cohort: ScoredCohort;
}

/** A curve for each of `cohorts` that has probabilities, and then one for each method and horizon over all studies. */
export function createCalibrationCurves(cohorts: KeyedCohort[]): CalibrationCurve[] {
  const entries = cohorts.flatMap(({ key, cohort }) => {
    const events = getEventProbabilities(cohort);
    return events ? { key, events } : [];
  });
  const pooled = entries.map(({ key, events }) => ({
    key: { ...key, study: POOLED_STUDY },
    events,
  }));
  const groups = Map.groupBy([...entries, ...pooled], ({ key }) => serializeKey(key));
  return [...groups.values()].map((group) => ({
    ...group[0].key,
    points: computeCalibrationPoints(group.map(({ events }) => events)),
  }));
}

/** Joins the patients of `studies`. A group whose follow-up ends before the horizon has no point. */
function computeCalibrationPoints(studies: EventProbabilities[]): CalibrationPoint[] {
  const [{ horizon }] = studies;
  const predicted = Float64Array.from(studies.flatMap((study) => [...study.predicted]));
  const years = studies.flatMap(({ outcomes }) => Array.from(outcomes.years));
  const events = studies.flatMap(({ outcomes }) => Array.from(outcomes.events));
  const eventCount = events.filter((event, i) => event === 1 && years[i] <= horizon).length;
  const groupCount = Math.min(
    MAX_GROUP_COUNT,
    Math.max(MIN_GROUP_COUNT, Math.floor(eventCount / EVENTS_PER_GROUP)),
  );
  // Tied patients share a rank, and so a group.
  const ranks = computeRanks(predicted);
  const groups = Map.groupBy(createRange(ranks.length), (patient) =>
    Math.floor((groupCount * ranks[patient]) / ranks.length),
  );
  const points = [...groups.values()].flatMap((patients) => {
    const curve = estimateKaplanMeier(selectOutcomes({ years, events }, patients));
    const estimate = estimateSurvivalAt(curve, horizon);
    if (!estimate) return [];
    return {
      predicted: computeMean(patients.map((patient) => predicted[patient])),
      observed: 1 - estimate.survival,
      lower: 1 - estimate.upper,
      upper: 1 - estimate.lower,
    };
  });
  return points.sort((a, b) => a.predicted - b.predicted);
}
