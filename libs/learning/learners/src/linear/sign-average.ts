import { computeCoxScores } from "@metafactor/classifier";
import { defineLinearLearner } from "./define-linear-learner";

/** The "más-o-menos" method of Zhao et al. (2014), Bioinformatics 30(21). */
export const signAverageLearner = defineLinearLearner({
  name: "sign-average",
  description: "Every gene, weighted by the sign of its pooled Cox score statistic",
  isOptIn: true,
  fitWeights: (pool) => ({ weights: computeCoxScores(pool).map(Math.sign) }),
});
