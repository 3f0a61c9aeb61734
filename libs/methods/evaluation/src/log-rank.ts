import { computeChiSquareTail } from "@metafactor/inference";
import { groupByDescendingTime } from "./risk-sets";
import type { LogRankTest, SurvivalOutcomes } from "./types";

/**
 * Compares patients whose `group` is 1 with those whose `group` is 0. Null if the variance is zero.
 */
export function computeLogRankTest(
  group: ArrayLike<number>,
  outcomes: SurvivalOutcomes,
): LogRankTest | null {
  const countInGroup = (patients: number[]) => patients.filter((patient) => group[patient]).length;
  let [atRisk, inGroup, observedMinusExpected, variance] = [0, 0, 0, 0];
  for (const { failed, censored } of groupByDescendingTime(outcomes)) {
    const [events, observed] = [failed.length, countInGroup(failed)];
    atRisk += events + censored.length;
    inGroup += observed + countInGroup(censored);
    const fraction = inGroup / atRisk;
    observedMinusExpected += observed - events * fraction;
    if (atRisk > 1)
      variance += (events * fraction * (1 - fraction) * (atRisk - events)) / (atRisk - 1);
  }
  if (variance === 0) return null;
  const chiSquare = (observedMinusExpected * observedMinusExpected) / variance;
  return { chiSquare, pValue: computeChiSquareTail(chiSquare) };
}
