import {
  fitCoxModel,
  fitLogisticModel,
  getEffectiveEventCount,
  selectOutcomes,
  type SurvivalOutcomes,
} from "@metafactor/evaluation";
import type { Estimate } from "@metafactor/inference";
import { computeSum, createRange, hasVariation, standardizeVector } from "@metafactor/matrix";

/** An arm with fewer events, or fewer patients in either class of a binary outcome, is excluded. */
export const MIN_ARM_EVENTS = 3;

/** A log hazard or odds ratio per standard deviation of the risk score. */
export interface TreatmentEffect {
  arm: string;
  /** If set, `logRatio` is the interaction: the log ratio in `arm` minus that in this arm. */
  referenceArm?: string;
  logRatio: Estimate;
  /** The indices of the patients in the arm, or in both arms. */
  patients: number[];
}

/**
 * Fits the Cox or logistic model `outcome ~ score * arm`, in which the score is standardised over
 * all included arms. Returns the score's effect in each arm, and the interaction of each pair of
 * arms, whose reference is the first in sorted order. Returns nothing with under two usable arms.
 */
export function computeTreatmentEffects(
  risk: ArrayLike<number>,
  labels: (string | null)[],
  outcomes: SurvivalOutcomes,
  hasTimes: boolean,
): TreatmentEffect[] {
  const selectPatients = (...arms: (string | null | undefined)[]) =>
    createRange(risk.length).filter((patient) => arms.includes(labels[patient]));
  const isUsable = (arm: string) => {
    const members = selectPatients(arm);
    const events = computeSum(members.map((patient) => outcomes.events[patient]));
    const counts = { patients: members.length, events };
    return (
      getEffectiveEventCount(counts, hasTimes ? "survival" : "binary") >= MIN_ARM_EVENTS &&
      hasVariation(members.map((patient) => risk[patient]))
    );
  };
  const arms = [...new Set(labels)]
    .filter((arm) => arm !== null)
    .filter(isUsable)
    .sort();
  if (arms.length < 2) return [];
  const included = selectPatients(...arms);
  const score = standardizeVector(Float64Array.from(included, (patient) => risk[patient]));

  // Refitting with each arm as the reference gives every contrast as a coefficient.
  return arms.flatMap((referenceArm, referenceIndex) => {
    const otherArms = arms.toSpliced(referenceIndex, 1);
    const indicators = otherArms.map((arm) => included.map((i) => Number(labels[i] === arm)));
    const products = indicators.map((indicator) => score.map((value, i) => value * indicator[i]));
    const model = (hasTimes ? fitCoxModel : fitLogisticModel)(
      [score, ...products, ...indicators],
      selectOutcomes(outcomes, included),
    );
    if (!model) return [];
    const [slope, ...interactions] = model.coefficients;
    return [
      { arm: referenceArm, logRatio: slope, patients: selectPatients(referenceArm) },
      ...otherArms
        .map((arm, index) => ({
          arm,
          referenceArm,
          logRatio: interactions[index],
          patients: selectPatients(arm, referenceArm),
        }))
        .slice(referenceIndex),
    ];
  });
}
