import type { FactorFit } from "@metafactor/factor";
import {
  createMatrix,
  computeDotProduct,
  selectColumnsById,
  type Matrix,
  createMatrixFromRows,
  computeMean,
  createIndexMap,
  getRow,
  getRows,
  computeStandardDeviation,
  toStandardized,
  transpose,
} from "@metafactor/matrix";
import { computeSignatureScores } from "@metafactor/regression";
import { estimateComponents } from "./gene-correlation";
import type { ProjectionModel, TrainingMoments } from "./types";

export interface ProjectionTrainingData {
  fit: FactorFit;
  /** The cohort's genes × samples, on its original scale. */
  expression: Matrix;
  /** Terms × features, for each experiment. */
  weights: Matrix[];
  /** One row for each gene list. */
  lists?: Matrix[];
  /** The terms that are variables of the fit. */
  anchors: string[];
}

/**
 * Builds the parameters for projection. An experiment's signature keeps only the genes measured in
 * the training cohort. A gene list keeps all of its genes, so that every table scores it
 * identically.
 */
export function buildProjectionModel(training: ProjectionTrainingData): ProjectionModel {
  const { fit, expression, anchors, lists = [] } = training;
  const measured = new Set(expression.rowIds);
  const listGenes = new Set(lists.flatMap(({ columnIds }) => columnIds));
  const unmeasured = [...listGenes.difference(measured)];
  const used = new Set([
    ...fit.loadings.rowIds.filter((id) => !anchors.includes(id)),
    ...training.weights.flatMap(({ columnIds }) => columnIds),
    ...listGenes,
  ]);
  const ids = [...expression.rowIds.filter((id) => used.has(id)), ...unmeasured];
  const genes = [
    ...getRows(expression).filter((_, row) => used.has(expression.rowIds[row])),
    ...unmeasured.map(() => new Float64Array(expression.columnIds.length)),
  ];

  const experiments = training.weights.map((terms) =>
    selectColumnsById(
      terms,
      terms.columnIds.filter((id) => measured.has(id)),
    ),
  );
  const weights = mergeWeights([...experiments, ...lists], ids);
  const scores = getRows(computeSignatureScores(weights, expression));
  const covariances = createMatrix(weights.rowIds, ids);
  scores.forEach((score, term) => {
    const standardized = toStandardized(score);
    getRow(covariances, term).set(
      genes.map((gene) => computeDotProduct(gene, standardized) / (gene.length - 1)),
    );
  });

  const { loadings, noiseVariance, dirichlet } = fit;
  const mixture = dirichlet && { mass: dirichlet.mass, scores: transpose(fit.scores).values };
  return {
    genes: { ids, ...computeScales(genes) },
    signatures: { weights, covariances, ...computeScales(scores) },
    factors: { loadings, noiseVariance, mixture },
    anchors,
    components: estimateComponents(createMatrixFromRows(ids, expression.columnIds, genes)),
  };
}

function mergeWeights(experiments: Matrix[], genes: string[]): Matrix {
  const terms = experiments.flatMap(({ rowIds }) => rowIds);
  const merged = createMatrix(terms, genes);
  let term = 0;
  for (const weights of experiments) {
    const columnByGene = createIndexMap(weights.columnIds);
    for (const row of getRows(weights)) {
      getRow(merged, term++).set(genes.map((gene) => row[columnByGene.get(gene) ?? -1] ?? 0));
    }
  }
  return merged;
}

function computeScales(rows: Float64Array[]): TrainingMoments {
  return {
    means: Float64Array.from(rows, (row) => computeMean(row)),
    spreads: Float64Array.from(rows, (row) => computeStandardDeviation(row)),
  };
}
