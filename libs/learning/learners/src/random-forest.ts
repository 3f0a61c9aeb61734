import { type ForestModel, forestModelSchema, scoreForest, trainForest } from "@metafactor/forest";
import {
  type Learner,
  type Prediction,
  type PredictionFeatures,
  selectTumors,
  type TrainingSet,
} from "@metafactor/learning";
import { createAligner } from "@metafactor/matrix";
import { deriveSubstream, type RandomStream } from "@metafactor/mcmc";
import { defineTask, type Ref } from "@metafactor/task";
import { sortGeneWeights } from "./gene-weights";
import { loadStandardizedCohorts } from "./linear/linear-risk";

const fitTask = defineTask({
  kind: "learner.random-forest.fit",
  service: "survival",
  async run(input: { training: TrainingSet[]; stream: RandomStream }, { load, save }) {
    // The order of the studies decides the inner folds, so it must not be that of the analysis file.
    const sorted = input.training.toSorted((a, b) =>
      a.features.study < b.features.study ? -1 : 1,
    );
    const cohorts = await loadStandardizedCohorts(sorted, load);
    const { model, crossFittedRisk } = trainForest(cohorts, input.stream);
    const knownRisk = input.training.map(async (set) => {
      const study = sorted.indexOf(set);
      const { samples } = await load(set.outcomes);
      return createAligner(cohorts[study].values.columnIds, samples)(crossFittedRisk[study]);
    });
    const usedGenes = model.genes.filter((_, gene) => model.weights[gene] !== 0);
    return {
      model: await save(model),
      weights: await save(sortGeneWeights(usedGenes, model.weights.filter(Boolean))),
      crossFittedRisk: await save<Float64Array[]>(await Promise.all(knownRisk)),
    };
  },
});

const predictTask = defineTask({
  kind: "learner.random-forest.predict",
  service: "projection",
  async run(input: { model: Ref<ForestModel>; features: PredictionFeatures }, { load, save }) {
    const model = await load(input.model);
    const tumors = selectTumors(await load(input.features.expression), input.features.normals);
    return save<Prediction>({
      ...scoreForest(model, tumors),
      samples: tumors.columnIds,
      geneCount: model.weights.filter(Boolean).length,
      warnings: [],
    });
  },
});

export const randomForestLearner: Learner<unknown, ForestModel> = {
  name: "random-forest",
  description: "A random survival or probability forest, on the 500 genes with the best Cox scores",
  isOptIn: true,
  selectsFrom: "all genes",
  modelFormat: forestModelSchema,
  tasks: [fitTask, predictTask],
  fit: ({ run, seed, stream }, training) =>
    run(fitTask, { training, stream: deriveSubstream(stream ?? seed, "random-forest") }),
  predict: (run, model, features) => run(predictTask, { model, features }),
};
