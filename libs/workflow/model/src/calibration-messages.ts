import type { Calibration } from "@metafactor/calibration";
import type { v1 } from "@metafactor/contracts";

const OUTCOME_TYPES = ["survival", "binary", "response"] as const;

export function toCalibrationMessage(calibration: Calibration): v1.ISavedCalibration {
  return {
    ...calibration,
    years: [...calibration.years],
    cumulativeHazards: [...calibration.cumulativeHazards],
    trainingScores: [...calibration.trainingScores],
  };
}

/** Undefined if `message` is inconsistent. */
export function fromCalibrationMessage(message: v1.SavedCalibration): Calibration | undefined {
  const { slope, intercept, years, cumulativeHazards, isStandardized, horizons, threshold } =
    message;
  const outcomeType = OUTCOME_TYPES.find((type) => type === message.outcomeType);
  if (!outcomeType || slope < 0 || years.length !== cumulativeHazards.length) return undefined;
  return {
    outcomeType,
    slope,
    intercept,
    years: Float64Array.from(years),
    cumulativeHazards: Float64Array.from(cumulativeHazards),
    isStandardized,
    horizons,
    trainingScores: Float64Array.from(message.trainingScores),
    threshold,
  };
}
