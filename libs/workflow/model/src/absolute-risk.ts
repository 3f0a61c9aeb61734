// A saved model's probabilities, percentiles and risk groups, and its recalibration to a local cohort.
import {
  type Calibration,
  computeAbsoluteRisk,
  countEffectiveEvents,
  DEFAULT_HORIZON_YEARS,
  fitCalibration,
  getRiskGroups,
  getProbabilities,
  MIN_SLOPE_EVENT_COUNT,
  recalibrate,
  type RiskGroup,
  standardizeRisk,
} from "@metafactor/calibration";
import { createInputError } from "@metafactor/errors";
import { MIN_EVENT_COUNT, type OutcomeCoding, selectOutcomes } from "@metafactor/evaluation";
import { createRange } from "@metafactor/matrix";
import { formatCount, formatDecimal } from "@metafactor/messages";
import { unpackModel } from "./saved-learner";
import type { SavedModel } from "./types";

/** One value per sample in each array. All three are absent if the model has no calibration. */
export interface PatientRisks {
  /** By column name: `survival_5y` and so on, or `probability` for a binary outcome. */
  probabilities?: Record<string, Float64Array>;
  /** From 0 to 100, among the training patients. */
  percentile?: Float64Array;
  /** Null for a sample without a risk score. */
  riskGroup?: (RiskGroup | null)[];
}

export interface RiskOptions {
  /** If set, the risk scores are already scaled by this reference. */
  reference?: string;
  /** Replaces the model's horizons. */
  horizon?: number[];
}

function getCalibratedScores(
  { isStandardized }: Pick<Calibration, "isStandardized">,
  risk: Float64Array,
  { reference }: RiskOptions,
): Float64Array {
  return isStandardized && reference === undefined ? standardizeRisk(risk) : risk;
}

/** Returns `scored` with the absolute risks that follow from its risk scores. */
export function addAbsoluteRisk<Scored extends { risk: Float64Array; warnings: string[] }>(
  { calibration }: Pick<SavedModel, "calibration">,
  scored: Scored,
  options: RiskOptions,
): Scored & PatientRisks {
  const warnings = [...scored.warnings, ...getCalibrationWarnings(calibration, options)];
  if (!calibration) return { ...scored, warnings };
  const scores = getCalibratedScores(calibration, scored.risk, options);
  const absoluteRisk = computeAbsoluteRisk(calibration, scores, options.horizon);
  const probabilities = getProbabilities(absoluteRisk).map(({ name, values }) => [name, values]);
  return {
    ...scored,
    warnings,
    probabilities: Object.fromEntries(probabilities) as PatientRisks["probabilities"],
    percentile: absoluteRisk.percentile,
    riskGroup: getRiskGroups(absoluteRisk),
  };
}

function getCalibrationWarnings(calibration: Calibration | undefined, { horizon }: RiskOptions) {
  if (!calibration || calibration.outcomeType !== "survival") {
    if (horizon) return ["`--horizon` is ignored, since the model has no baseline hazard."];
    if (!calibration) return [];
  }
  const { slope, years, horizons } = calibration;
  if (Number.isNaN(slope)) {
    return [
      `No probability is given, since fewer than ${MIN_EVENT_COUNT} events calibrated the model.`,
    ];
  }
  const maxYears = years.at(-1) ?? Infinity;
  const warnings = (horizon ?? horizons)
    .filter((value) => value > maxYears)
    .map(
      (value) =>
        `No ${value}-year survival is given, since follow-up in the model's calibration ends at ${formatDecimal(maxYears, 2)} years. Set a shorter \`--horizon\`.`,
    );
  const constant =
    "All samples get the same probability, since higher risk scores did not predict worse outcomes in the model's calibration.";
  return slope === 0 ? [...warnings, constant] : warnings;
}

/** `outcomes` follows `risk`, with NaN for an unknown outcome. `file` is where they were read. */
export function recalibrateModel(
  model: SavedModel,
  risk: Float64Array,
  outcomes: Record<"years" | "events", Float64Array> & OutcomeCoding & { file: string },
  options: RiskOptions,
): { model: SavedModel; description: string } {
  const isStandardized = !unpackModel(model).learner.hasAbsoluteRisk;
  const scores = getCalibratedScores({ isStandardized }, risk, options);
  const known = createRange(risk.length).filter((i) =>
    Number.isFinite(risk[i] + outcomes.events[i]),
  );
  const eventCount = countEffectiveEvents([selectOutcomes(outcomes, known)]);
  if (eventCount < MIN_EVENT_COUNT) {
    throw createInputError({
      file: outcomes.file,
      message: `Recalibration takes at least ${MIN_EVENT_COUNT} events (for a binary outcome, patients of each class), and the scored samples have ${eventCount}.`,
      remedy: "Use a larger cohort.",
    });
  }
  const cohort = { ...outcomes, scores };
  const horizons = options.horizon ?? model.calibration?.horizons ?? [DEFAULT_HORIZON_YEARS];
  // A model without training scores takes its percentiles and risk groups from this cohort too.
  const { calibration, isSlopeRefitted } = model.calibration?.trainingScores.length
    ? recalibrate({ ...model.calibration, horizons }, cohort)
    : {
        calibration: fitCalibration([cohort], { isStandardized, horizons }),
        isSlopeRefitted: true,
      };
  const baseline = calibration.outcomeType === "survival" ? "baseline hazard" : "intercept";
  const slope = formatDecimal(calibration.slope, 2);
  const changes = isSlopeRefitted
    ? `new ${baseline}, and new slope ${slope}`
    : `new ${baseline}. The slope stays ${slope}, since a new one takes ${MIN_SLOPE_EVENT_COUNT} events`;
  return {
    model: { ...model, calibration },
    description: `Recalibrated to ${formatCount(known.length, "patient")}: ${changes}`,
  };
}
