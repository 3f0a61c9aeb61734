import { createRange } from "@metafactor/matrix";
import { computeCoxHazardRatio } from "./cox";
import { estimateKaplanMeier } from "./kaplan-meier";
import { computeLogRankTest } from "./log-rank";
import { selectOutcomes } from "./outcomes";
import type { SurvivalOutcomes, SurvivalComparison } from "./types";

/** `isHigh` is 1 or 0 for each patient, and both occur. */
export function compareSurvival(
  isHigh: ArrayLike<number>,
  outcomes: SurvivalOutcomes,
): SurvivalComparison {
  const [low, high] = [0, 1].map((group) => {
    const patients = createRange(isHigh.length).filter((patient) => isHigh[patient] === group);
    return estimateKaplanMeier(selectOutcomes(outcomes, patients));
  });
  return {
    low,
    high,
    logRank: computeLogRankTest(isHigh, outcomes),
    hazardRatio: computeCoxHazardRatio(isHigh, outcomes),
  };
}
