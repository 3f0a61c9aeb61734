import { type ForestSettings, growForest } from "@metafactor/kernels";
import { computeSum } from "@metafactor/matrix";
import { RandomGenerator, type RandomStream } from "@metafactor/mcmc";
import { type Cohort, createForestData } from "./forest-data";
import { encodeNodes, type ForestModel } from "./model";
import { screenGenes } from "./screen";
import { tuneForest } from "./tune";

const TREE_COUNT = 500;

/** A forest with fixed `settings`, on the genes that `screenGenes` selected. */
export function fitForest(
  cohorts: Cohort[],
  settings: ForestSettings,
  random: RandomGenerator,
  { genes, scores } = screenGenes(cohorts),
): ForestModel {
  const { nodes, importance } = growForest(createForestData(cohorts, genes), settings, random);
  const total = computeSum(importance) || 1;
  const { candidateCount, minLeafSize } = settings;
  const weights = scores.map((score, gene) => ((score < 0 ? -1 : 1) * importance[gene]) / total);
  return { genes, weights, nodes: encodeNodes(nodes), candidateCount, minLeafSize };
}

/** A tuned forest, and the out-of-fold risk scores from `tuneForest`. */
export function trainForest(
  cohorts: Cohort[],
  stream: RandomStream,
): { model: ForestModel; crossFittedRisk: Float64Array[] } {
  const random = new RandomGenerator(stream);
  const screened = screenGenes(cohorts);
  const { settings, risk } = tuneForest(cohorts, screened.genes.length, random);
  const model = fitForest(cohorts, { ...settings, treeCount: TREE_COUNT }, random, screened);
  return { model, crossFittedRisk: risk };
}
