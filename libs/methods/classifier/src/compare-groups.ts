import {
  compareSurvival,
  countOutcomes,
  computeErrorRates,
  computeOddsRatio,
  selectOutcomes,
} from "@metafactor/evaluation";
import { type RatioEstimate, computeWaldRatio } from "@metafactor/inference";
import { withArena } from "@metafactor/kernels";
import { createRange } from "@metafactor/matrix";
import { GroupedLogistic, MAX_LOG_ODDS_CHANGE } from "./logistic";
import type { GroupComparison } from "./results";
import type { PatientOutcomes } from "./types";

export type PatientFollowUp = Pick<PatientOutcomes, "years" | "events" | "poor">;

export function concatenateArrays(parts: ArrayLike<number>[]): Float64Array {
  return Float64Array.from(parts.flatMap((part) => Array.from(part)));
}

export function poolPatients(studies: PatientFollowUp[]): PatientFollowUp {
  const concatenateField = (field: keyof PatientFollowUp) =>
    concatenateArrays(studies.map((study) => study[field]));
  return {
    years: concatenateField("years"),
    events: concatenateField("events"),
    poor: concatenateField("poor"),
  };
}

/** Compares the risk groups. `high` is 1 or 0 for each patient, or NaN to exclude the patient. */
export function compareGroups(high: Float64Array, patients: PatientFollowUp): GroupComparison {
  const counts = countOutcomes(high, patients.poor);
  const timed = createRange(high.length).filter((i) => !Number.isNaN(high[i] + patients.years[i]));
  const groups = timed.map((i) => high[i]);
  const hasBothGroups = groups.includes(0) && groups.includes(1);
  return {
    counts,
    errorRates: computeErrorRates(counts),
    oddsRatio: computeOddsRatio(counts),
    survival: hasBothGroups ? compareSurvival(groups, selectOutcomes(patients, timed)) : null,
  };
}

/**
 * The odds ratio from a logistic regression with an intercept per stratum, or null if it is not
 * finite. Patients with NaN in `exposed`, `poor` or `strata` are excluded.
 */
export function computeAdjustedOddsRatio(
  exposed: ArrayLike<number>,
  poor: ArrayLike<number>,
  strata: ArrayLike<number>,
): RatioEstimate | null {
  const known = createRange(poor.length).filter(
    (i) => !Number.isNaN(exposed[i] + poor[i] + strata[i]),
  );
  const members = [...new Set(known.map((i) => strata[i]))].map((stratum) =>
    known.filter((i) => strata[i] === stratum),
  );
  return withArena((arena) => {
    const model = new GroupedLogistic(arena, members, poor);
    model.load(exposed);
    const { slope, information } = model.fit();
    return Math.abs(slope) < MAX_LOG_ODDS_CHANGE && information > 1e-9
      ? computeWaldRatio(slope, 1 / Math.sqrt(information))
      : null;
  });
}
