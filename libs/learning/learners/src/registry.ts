import type { Learner } from "@metafactor/learning";
import { clinicalLearner, combinedLearner } from "./clinical";
import { factorModelLearner } from "./factor/factor-model";
import { factorsLearner } from "./factor/factors";
import { geneScoreLearner } from "./gene-score";
import { coxLearner } from "./linear/cox";
import { elasticNetLearner } from "./linear/elastic-net";
import { panelLearner } from "./linear/panel";
import { recommendedLearner } from "./linear/recommended";
import { ridgeLearner } from "./linear/ridge";
import { signAverageLearner } from "./linear/sign-average";
import { randomForestLearner } from "./random-forest";
import { poeLearner, standardizedLearner } from "./shen/shen";

/** The learners that `metaSignature.methods` can name, in the order of the result tables. */
export const selectableLearners: Learner[] = [
  recommendedLearner,
  poeLearner,
  standardizedLearner,
  coxLearner,
  ridgeLearner,
  randomForestLearner,
  panelLearner,
  factorsLearner,
  factorModelLearner,
  signAverageLearner,
  elasticNetLearner,
  combinedLearner,
  clinicalLearner,
];

/** With the learner of the comparators, whose methods are named after their genes or gene lists. */
export const allLearners: Learner[] = [...selectableLearners, geneScoreLearner];

export function findLearner(name: string): Learner | undefined {
  return allLearners.find((learner) => learner.name === name);
}
