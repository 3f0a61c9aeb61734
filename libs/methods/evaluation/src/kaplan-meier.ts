import { computeSum } from "@metafactor/matrix";
import { groupByDescendingTime } from "./risk-sets";
import type { KaplanMeierCurve, SurvivalOutcomes } from "./types";

export function estimateKaplanMeier(outcomes: SurvivalOutcomes): KaplanMeierCurve {
  const patients = outcomes.years.length;
  let [remaining, survival] = [patients, 1];
  const steps = groupByDescendingTime(outcomes)
    .reverse()
    .map(({ years, failed, censored }) => {
      const atRisk = remaining;
      remaining -= failed.length + censored.length;
      survival *= 1 - failed.length / atRisk;
      return { years, atRisk, events: failed.length, censored: censored.length, survival };
    });
  return { patients, events: computeSum(outcomes.events), steps };
}
