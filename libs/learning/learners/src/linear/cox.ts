import { computeCoxScores, softThresholdTopK } from "@metafactor/classifier";
import { defineLinearLearner } from "./define-linear-learner";

/** The largest signature that Shen et al. allow. */
const GENE_COUNT = 200;

export const coxLearner = defineLinearLearner({
  name: "cox",
  description: `The ${GENE_COUNT} genes with the largest pooled Cox score statistics, from any study`,
  selectsFrom: "all genes",
  fitWeights: (pool) => ({ weights: softThresholdTopK(computeCoxScores(pool), GENE_COUNT) }),
});
