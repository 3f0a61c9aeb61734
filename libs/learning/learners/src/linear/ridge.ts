import { fitTunedRidge, getCrossFittedScores } from "@metafactor/ridge";
import { defineLinearLearner } from "./define-linear-learner";

export const ridgeLearner = defineLinearLearner({
  name: "ridge",
  description: "Ridge regression on every gene, with one cross-validated penalty",
  selectsFrom: "all genes",
  fitWeights(pool) {
    const fit = fitTunedRidge(pool);
    return { weights: fit.weights, crossFittedRisk: getCrossFittedScores(pool, fit) };
  },
});
