import { poolStudies, type RiskModel } from "@metafactor/classifier";
import { alignOutcomes } from "@metafactor/evaluation";
import {
  type ElasticNetSettings,
  elasticNetSettings,
  TUNING_FOLD_COUNT,
  tuneElasticNet,
} from "@metafactor/elastic-net";
import type { KnownOutcomes, Learner, TrainingSet } from "@metafactor/learning";
import { createAligner } from "@metafactor/matrix";
import { deriveSubstream, type RandomStream } from "@metafactor/mcmc";
import { assignFolds } from "@metafactor/resampling";
import { defineTask, type Ref } from "@metafactor/task";
import { findCandidateGenes, findCandidatesTask } from "./candidate-genes";
import { linearRiskPredictor, loadStandardizedCohorts, saveLinearModel } from "./linear-risk";

const NAME = "elastic-net";

/** Each study's fold indices by sample id, whatever the order of its samples. */
function assignTuningFolds(outcomes: KnownOutcomes[], stream: RandomStream) {
  const sampleIds = outcomes.map(({ samples }) => samples.toSorted());
  const patients = {
    events: outcomes.flatMap((known, study) => [...alignOutcomes(sampleIds[study], known).events]),
    studies: sampleIds.flatMap((ids, study) => ids.map(() => study)),
  };
  const folds = assignFolds(patients, TUNING_FOLD_COUNT, stream).values();
  return sampleIds.map((ids) => new Map(ids.map((id) => [id, folds.next().value!])));
}

interface FitInput {
  training: TrainingSet[];
  candidates: Ref<string[]>;
  alpha: number;
  stream: RandomStream;
}

const fitTask = defineTask({
  kind: `learner.${NAME}.fit`,
  service: "survival",
  async run(input: FitInput, { load, save }) {
    const genes = new Set(await load(input.candidates));
    const outcomes = await Promise.all(input.training.map((set) => load(set.outcomes)));
    const foldsById = assignTuningFolds(outcomes, input.stream);
    const cohorts = (await loadStandardizedCohorts(input.training, load, genes)).map(
      (cohort, study) => ({
        ...cohort,
        folds: cohort.values.columnIds.map((id) => foldsById[study].get(id) ?? NaN),
      }),
    );
    const fit = tuneElasticNet(cohorts, input.alpha);
    const crossFittedRisk = outcomes.map(({ samples }, study) =>
      createAligner(cohorts[study].values.columnIds, samples)(fit.crossFittedRisk[study]),
    );
    const linearFit = { weights: fit.coefficients, crossFittedRisk };
    return saveLinearModel(NAME, poolStudies(cohorts), linearFit, save);
  },
});

export const elasticNetLearner: Learner<ElasticNetSettings, RiskModel> = {
  ...linearRiskPredictor,
  name: NAME,
  description:
    "Elastic-net Cox or logistic regression on widely measured genes, tuned by cross-validation",
  paramsSchema: elasticNetSettings,
  isOptIn: true,
  selectsFrom: "common genes",
  tasks: [fitTask, findCandidatesTask, ...linearRiskPredictor.tasks],
  async fit(context, training, { elasticNetAlpha: alpha }) {
    const stream = deriveSubstream(context.stream ?? context.seed, NAME);
    const candidates = await findCandidateGenes(context);
    return context.run(fitTask, { training, candidates, alpha, stream });
  },
};
