import {
  type PredictionFeatures,
  type Learner,
  type Prediction,
  selectTumors,
} from "@metafactor/learning";
import { type Matrix, createMatrixFromRows } from "@metafactor/matrix";
import { computeSignatureScores } from "@metafactor/regression";
import { defineTask, type Ref } from "@metafactor/task";
import type { z } from "zod";
import { computeWeightCoverage, geneWeightsSchema } from "./gene-weights";

type GeneScoreModel = z.output<typeof geneWeightsSchema>;

const fitTask = defineTask({
  kind: "learner.gene-score.fit",
  service: "projection",
  async run(weights: Ref<Matrix>, { load, save }) {
    const { columnIds, values } = await load(weights);
    return save<GeneScoreModel>({ genes: columnIds, weights: [...values] });
  },
});

const predictTask = defineTask({
  kind: "learner.gene-score.predict",
  service: "projection",
  async run(
    { model, features }: { model: Ref<GeneScoreModel>; features: PredictionFeatures },
    context,
  ) {
    const { genes, weights } = await context.load(model);
    const tumors = selectTumors(await context.load(features.expression), features.normals);
    const { values } = computeSignatureScores(
      createMatrixFromRows(["score"], genes, [weights]),
      tumors,
    );
    const coverage = computeWeightCoverage({ genes, weights }, tumors);
    return context.save<Prediction>({
      samples: tumors.columnIds,
      risk: coverage > 0 ? values : values.fill(NaN),
      coverage,
      geneCount: genes.length,
      warnings: [],
    });
  },
});

/** A single gene or a published gene list. Its weights are given, so it ignores the training sets. */
export const geneScoreLearner: Learner<{ weights: Ref<Matrix> }, GeneScoreModel> = {
  name: "gene-score",
  description: "Comparator: a fixed weighted sum of expression values",
  modelFormat: geneWeightsSchema,
  tasks: [fitTask, predictTask],
  fit: async ({ run }, _, { weights }) => ({ model: await run(fitTask, weights), weights }),
  predict: (run, model, features) => run(predictTask, { model, features }),
};
