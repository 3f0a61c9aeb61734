// What a model stores to give absolute risks: an outcome model, and the distribution of its training scores.
import { getOutcomeType } from "@metafactor/evaluation";
import { computeMedian } from "@metafactor/matrix";
import {
  type CalibrationCohort,
  countEffectiveEvents,
  fitOutcomeModel,
  type OutcomeModel,
} from "./outcome-model";

/** The usual minimum for an external validation. With fewer events, recalibration keeps the slope. */
export const MIN_SLOPE_EVENT_COUNT = 100;

export interface Calibration extends OutcomeModel {
  /** Whether a score is a risk score standardised within its cohort, or else the risk score itself. */
  isStandardized: boolean;
  /** The times, in years, at which survival is predicted by default. */
  horizons: number[];
  /** The training patients' scores, ascending. */
  trainingScores: Float64Array;
  /** The high-risk group has scores above this. */
  threshold: number;
}

export function fitCalibration(
  cohorts: CalibrationCohort[],
  settings: Pick<Calibration, "isStandardized" | "horizons">,
): Calibration {
  const scores = cohorts.flatMap(({ scores }) => [...scores]).filter(Number.isFinite);
  const trainingScores = Float64Array.from(scores).sort();
  const threshold = scores.length > 0 ? computeMedian(scores) : NaN;
  return { ...settings, ...fitOutcomeModel(cohorts), trainingScores, threshold };
}

/**
 * Refits `calibration` to a local cohort: its baseline, and its slope if that is unknown or the cohort has
 * `MIN_SLOPE_EVENT_COUNT` events. The percentiles and the risk groups remain those of training.
 */
export function recalibrate(
  calibration: Calibration,
  cohort: CalibrationCohort,
): { calibration: Calibration; isSlopeRefitted: boolean } {
  const isSlopeRefitted =
    Number.isNaN(calibration.slope) ||
    // Keeping a response's slope for an event that is not marked favourable could reverse the probabilities.
    calibration.outcomeType !== getOutcomeType(cohort) ||
    countEffectiveEvents([cohort]) >= MIN_SLOPE_EVENT_COUNT;
  const model = fitOutcomeModel([cohort], isSlopeRefitted ? undefined : calibration.slope);
  return { calibration: { ...calibration, ...model }, isSlopeRefitted };
}
