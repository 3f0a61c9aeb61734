import { searchWeibullModels } from "@metafactor/learners";
import type { FactorSpace } from "@metafactor/learning";
import { getByName, type PreparedStudy } from "@metafactor/study";
import { type SurvivalSettings, trainingSummaryTask } from "@metafactor/survival";
import { withStage, type TaskRunner } from "@metafactor/task";
import type { SurvivalResults } from "../types";

/** The average from expression alone is the fit of the method `factor-model`, so it is computed once. */
export async function averageSurvivalModels(
  parentRun: TaskRunner,
  fittedScores: FactorSpace["fittedScores"],
  prepared: PreparedStudy[],
  settings: SurvivalSettings,
  seed: number,
): Promise<SurvivalResults> {
  const run = withStage(parentRun, "survival");
  const search = async (hasCovariates: boolean) => {
    const studies = fittedScores.map(({ study, scores }) => {
      const { outcomes, covariates } = getByName(prepared, study);
      return { scores, outcomes: outcomes!, covariates: hasCovariates ? covariates : undefined };
    });
    const average = await searchWeibullModels({ run, seed }, { studies }, settings);
    return { fit: average.fit, training: await run(trainingSummaryTask, average) };
  };
  const [clinical, expression] = await Promise.all([search(true), search(false)]);
  return { clinical, expression };
}
