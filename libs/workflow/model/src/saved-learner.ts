// A saved model as a learner's model, so that `project` and `project-stored` use `Learner.predict`.
import {
  combinedLearner,
  factorModelLearner,
  findLearner,
  getModelGenes,
  getRiskCoverageWarnings,
  recommendedLearner,
  type RiskScores,
} from "@metafactor/learners";
import { getScores, type Learner, type Prediction } from "@metafactor/learning";
import { computeMean } from "@metafactor/matrix";
import { MIN_COVERAGE, type Projection } from "@metafactor/projection";
import { defineTask, type Ref } from "@metafactor/task";
import { isJsonModel, isMetaModel } from "./type-guards";
import type { SavedModel } from "./types";

/** The learner of `saved`, the `model` that its `predict` takes, and the genes that have a weight. */
export function unpackModel(saved: SavedModel): {
  learner: Learner;
  model: unknown;
  genes: string[];
} {
  if (isJsonModel(saved)) {
    const { learner, parameters, weightedGenes } = saved;
    return { learner: findLearner(learner)!, model: parameters, genes: weightedGenes };
  }
  if (isMetaModel(saved)) {
    const { scores } = saved;
    const learner = scores.regression ? combinedLearner : recommendedLearner;
    return { learner, model: scores, genes: scores.weights.columnIds };
  }
  const { projection, risk } = saved;
  return {
    learner: factorModelLearner,
    model: { projection, risk },
    genes: getModelGenes(projection),
  };
}

/** Sets `risk` and `scores` to NaN, in place, if `riskCoverage` is below `MIN_COVERAGE`. */
export function applyCoverageThreshold(
  { scores, coverage }: Projection,
  risk: Float64Array,
  riskCoverage = computeMean(coverage.map((score) => score.coverage)),
): Projection & RiskScores {
  const withheld = riskCoverage < MIN_COVERAGE;
  if (withheld) for (const values of [risk, scores.values]) values.fill(NaN);
  return {
    scores,
    risk,
    coverage: coverage.map((score) => ({ ...score, withheld })),
    warnings: getRiskCoverageWarnings(riskCoverage),
  };
}

export const applyCoverageThresholdTask = defineTask({
  kind: "model.coverage-threshold",
  service: "projection",
  async run(input: Ref<Prediction>, { load, save }) {
    const prediction = structuredClone(await load(input));
    const { risk, coverage } = prediction;
    const masked = applyCoverageThreshold(getScores(prediction, "risk"), risk, coverage);
    const components = prediction.components && {
      scores: masked.scores,
      coverage: masked.coverage,
    };
    const warnings = [...prediction.warnings, ...masked.warnings];
    return save<Prediction>({ ...prediction, components, warnings });
  },
});

/** `learner.predict`, with NaN for the scores that the study has too few genes for. */
export function createSavedPredictor(learner: Learner): Learner["predict"] {
  return async (run, model, features) => {
    const prediction = await learner.predict(run, model, features);
    // A factor model applies the threshold to each of its scores itself.
    return learner.modelFormat === "factor"
      ? prediction
      : run(applyCoverageThresholdTask, prediction);
  };
}
