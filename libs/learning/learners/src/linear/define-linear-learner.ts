import {
  computeLinearScore,
  type StudyPool,
  poolStudies,
  replaceEvents,
  type RiskModel,
} from "@metafactor/classifier";
import type { Learner, TrainingSet } from "@metafactor/learning";
import { createRange, standardizeVector } from "@metafactor/matrix";
import { assignInnerFolds, getCrossFittedScores } from "@metafactor/ridge";
import { defineTask } from "@metafactor/task";
import {
  type LinearFit,
  linearRiskPredictor,
  loadStandardizedCohorts,
  saveLinearModel,
} from "./linear-risk";

export interface LinearLearnerDefinition<Params> extends Pick<
  Learner,
  "name" | "description" | "paramsSchema" | "isOptIn" | "selectsFrom"
> {
  fitWeights: (pool: StudyPool, params: Params) => LinearFit;
}

/** Refits in the inner folds of `pool`. Unlike `crossFit`, this loads and standardises the studies only once. */
function crossFitWeights(pool: StudyPool, fit: (pool: StudyPool) => LinearFit): Float64Array[] {
  const { folds, foldCount } = assignInnerFolds(pool);
  const scores = createRange(foldCount).map((fold) => {
    let patient = 0;
    const studies = pool.studies.flatMap((study) => {
      const events = study.cohort.events.map((event) => (folds[patient++] === fold ? NaN : event));
      return events.every(Number.isNaN) ? [] : replaceEvents(study, events);
    });
    const { weights } = fit({ genes: pool.genes, studies });
    const studyScores = pool.studies.map((study) =>
      standardizeVector(computeLinearScore(study, weights)),
    );
    return Float64Array.from(studyScores.flatMap((values) => [...values]));
  });
  return getCrossFittedScores(pool, { folds, scores });
}

/** A learner whose risk score is a weighted sum of the genes' standard scores. */
export function defineLinearLearner<Params>(
  definition: LinearLearnerDefinition<Params>,
): Learner<Params, RiskModel> & LinearLearnerDefinition<Params> {
  const { name, fitWeights } = definition;
  const fitTask = defineTask({
    kind: `learner.${name}.fit`,
    service: "survival",
    async run({ training, params }: { training: TrainingSet[]; params: Params }, { load, save }) {
      const pool = poolStudies(await loadStandardizedCohorts(training, load));
      const {
        weights,
        crossFittedRisk = crossFitWeights(pool, (part) => fitWeights(part, params)),
      } = fitWeights(pool, params);
      return saveLinearModel(name, pool, { weights, crossFittedRisk }, save);
    },
  });
  return {
    ...definition,
    ...linearRiskPredictor,
    tasks: [fitTask, ...linearRiskPredictor.tasks],
    fit: ({ run }, training, params) => run(fitTask, { training, params }),
  };
}
