// A factor model's scores as linear functions of standardised genes, from which coverage follows.
import {
  addScaledVector,
  getColumn,
  computeDotProduct,
  type Matrix,
  createIndexMap,
  getRow,
  getRows,
} from "@metafactor/matrix";
import { MIN_EXPECTED_R_SQUARED } from "./coverage";
import { computeFactorWeights, type ObservedVariable } from "./factor-scores";
import { approximateComponents } from "./gene-correlation";
import { decomposePartialScores, computeSignatureCoverage } from "./signature-coverage";
import type { ProjectionModel } from "./types";

/** The source of an observed variable's values: a gene of the model, or a signature score. */
export type VariableSource = ObservedVariable & ({ gene: number } | { term: number; gain: number });

/** The factor model's variables that are observed, given the genes `present`. */
export function findVariableSources(model: ProjectionModel, present: boolean[]): VariableSource[] {
  const terms = model.signatures.weights.rowIds;
  const expectedRSquared = computeSignatureCoverage(model, present);
  const genes = createIndexMap(model.genes.ids);
  return model.factors.loadings.rowIds.flatMap((id, variable): VariableSource[] => {
    const noiseVariance = model.factors.noiseVariance[variable];
    if (!model.anchors.includes(id)) {
      const gene = genes.get(id) ?? -1;
      return present[gene] ? [{ variable, noiseVariance, gene }] : [];
    }
    const term = terms.indexOf(id);
    const rSquared = expectedRSquared[term];
    if (rSquared < MIN_EXPECTED_R_SQUARED) return [];
    // A score from fewer genes is r × the full score plus independent noise, which adds to its
    // variance.
    const inflatedVariance = noiseVariance + (1 - rSquared) / rSquared;
    return [{ variable, noiseVariance: inflatedVariance, term, gain: 1 / Math.sqrt(rSquared) }];
  });
}

/**
 * The weights of the factors' Gaussian estimates, then of the standardised signature scores, over the
 * genes that are `present`. `scaling` is that of the cohort in which the genes are standardised.
 */
export function computeLinearWeights(
  model: ProjectionModel,
  present: boolean[],
  scaling = { spreads: model.genes.spreads, covariances: model.signatures.covariances },
): Float64Array[] {
  const { weights } = model.signatures;
  const { spreads: sds, covariances } = scaling;
  const signatures = decomposePartialScores(
    { genes: scaling, signatures: { weights, covariances } },
    present,
  ).map(({ shared, noise }, term) => {
    const deviation = Math.sqrt(shared * shared + noise);
    return getRow(weights, term).map((weight, gene) =>
      present[gene] && deviation > 0 ? (weight * sds[gene]) / deviation : 0,
    );
  });
  const sources = findVariableSources(model, present);
  const factors = computeFactorWeights(model.factors, sources).map((sourceWeights) => {
    const geneWeights = new Float64Array(present.length);
    sources.forEach((source, index) => {
      if ("gene" in source) geneWeights[source.gene] += sourceWeights[index];
      else
        addScaledVector(geneWeights, signatures[source.term], source.gain * sourceWeights[index]);
    });
    return geneWeights;
  });
  return [...factors, ...signatures];
}

/** The stored components or, if there are none, those that the signatures and loadings imply. */
export function getComponents(model: ProjectionModel): Matrix {
  if (model.components) return model.components;
  const { ids, spreads: sds } = model.genes;
  const signatures = getRows(model.signatures.weights).map((weights, term) => ({
    weights: weights.map((weight, gene) => weight * sds[gene]),
    covariances: getRow(model.signatures.covariances, term).map((covariance, gene) =>
      sds[gene] > 0 ? (covariance * model.signatures.spreads[term]) / sds[gene] : 0,
    ),
  }));
  const { loadings, noiseVariance } = model.factors;
  const variables = createIndexMap(loadings.rowIds);
  const selectByGene = (values: Float64Array) =>
    Float64Array.from(ids, (id) => values[variables.get(id) ?? -1] ?? 0);
  const noise = selectByGene(noiseVariance);
  const columns = loadings.columnIds.map((_, factor) => selectByGene(getColumn(loadings, factor)));
  const factors = columns.map((weights) => {
    const covariances = weights.map((weight, gene) =>
      noise[gene] > 0 ? weight * noise[gene] : NaN,
    );
    for (const column of columns)
      addScaledVector(covariances, column, computeDotProduct(column, weights));
    return { weights, covariances };
  });
  return approximateComponents(ids, [...signatures, ...factors]);
}
