import {
  createLinearModel,
  type PoolCohort,
  poolStudies,
  type RiskModel,
} from "@metafactor/classifier";
import type { Learner, TrainingSet } from "@metafactor/learning";
import { createMatrixFromRows } from "@metafactor/matrix";
import { fitTunedRidge, getCrossFittedScores, type RidgePrior } from "@metafactor/ridge";
import { defineTask } from "@metafactor/task";
import { linearRiskPredictor, loadStandardizedCohorts, saveLinearModel } from "./linear-risk";

const PRIOR: RidgePrior = { hasGeneVariances: true, studyVariance: 0.25 };

/** The model of `recommended` from cohorts of standard scores that are already in memory. */
export function fitRecommendedModel(cohorts: PoolCohort[]): RiskModel {
  const pool = poolStudies(cohorts);
  const { weights } = fitTunedRidge(pool, PRIOR);
  return createLinearModel(pool, createMatrixFromRows(["recommended"], pool.genes, [weights]));
}

/** `dense` is what `panel` approximates. */
export const fitRecommendedTask = defineTask({
  kind: "learner.recommended.fit",
  service: "survival",
  async run(training: TrainingSet[], { load, save }) {
    const pool = poolStudies(await loadStandardizedCohorts(training, load));
    const { weights, folds, scores } = fitTunedRidge(pool, PRIOR);
    const crossFittedRisk = getCrossFittedScores(pool, { folds, scores });
    return {
      trained: await saveLinearModel("recommended", pool, { weights, crossFittedRisk }, save),
      dense: await save({ folds, scores }),
    };
  },
});

export const recommendedLearner: Learner<unknown, RiskModel> = {
  ...linearRiskPredictor,
  name: "recommended",
  description: "Multi-study ridge regression that favours variable, reproducibly measured genes",
  selectsFrom: "all genes",
  tasks: [fitRecommendedTask, ...linearRiskPredictor.tasks],
  fit: async ({ run }, training) => (await run(fitRecommendedTask, training)).trained,
};
