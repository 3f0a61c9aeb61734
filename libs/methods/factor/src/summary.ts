import {
  computeCorrelation,
  computeDotProduct,
  type Matrix,
  getRow,
  getRows,
  toStandardized,
  transpose,
} from "@metafactor/matrix";
import type { FactorProblem, FactorSums } from "./sampler";

export interface FactorSummary {
  /** F1, F2, … */
  name: string;
  /** The variable that identifies the factor's sign and its index in the factor order. */
  founder: string;
  /** The number of genes whose inclusion probability exceeds the threshold. */
  size: number;
  /** The correlation of the scores with the founder if it is an anchor, otherwise null. */
  anchorCorrelation: number | null;
  /**
   * True if the factor has fewer than `minGenes` genes. A search always keeps an anchor's factor.
   */
  tooSmall: boolean;
  /** The anchor's id, or null if the factor is too small or correlates too weakly with it. */
  label: string | null;
  /** The fraction of the search's restarts that also found this factor. */
  stability: number | null;
}

/** Posterior means, for standardized variables. */
export interface FactorFit {
  factors: FactorSummary[];
  /** Factors × samples. */
  scores: Matrix;
  /** Variables × factors, zeros included. The founders come first. */
  loadings: Matrix;
  /** Variables × factors. */
  probability: Matrix;
  noiseVariance: Float64Array;
  /** The Dirichlet process's mass and number of clusters; null for Gaussian scores. */
  dirichlet: { mass: number; clusters: number } | null;
}

/** A problem with the ids and settings needed to summarize its fit. */
export interface NamedProblem extends FactorProblem {
  variableIds: string[];
  sampleIds: string[];
  threshold: number;
  minGenes?: number;
  /** The number of leading founders that are anchors. */
  anchors: number;
  /** Variables that are signature scores, and so not counted as genes. */
  signatures: string[];
  /** Each restart's scores, factors × samples. */
  restarts: Matrix[];
}

/** Below this correlation, the anchor explains less than half of the factor's variance. */
const LABEL_CORRELATION = Math.SQRT1_2;
/** Factors of two searches match if their absolute correlation exceeds this. */
const SAME_FACTOR_CORRELATION = 0.9;

export function summarizeFactors(problem: NamedProblem, means: FactorSums): FactorFit {
  const { variableIds, samples } = problem;
  const restarts = problem.restarts.map((restartScores) =>
    getRows(restartScores).map(toStandardized),
  );
  const names = Array.from({ length: problem.founders }, (_, factor) => `F${factor + 1}`);
  const toFactorMatrix = (values: Float64Array): Matrix => ({
    rowIds: names,
    columnIds: variableIds,
    values: values.slice(-names.length * variableIds.length),
  });
  const scores = { rowIds: names, columnIds: problem.sampleIds, values: means.scores };
  const probability = toFactorMatrix(means.probability.map((value) => Math.min(value, 1)));

  const factors = names.map((name, factor): FactorSummary => {
    const factorScores = getRow(scores, factor);
    const founder = problem.variables.subarray(factor * samples, (factor + 1) * samples);
    const anchorCorrelation =
      factor < problem.anchors ? computeCorrelation(factorScores, founder) : null;
    const standardized = toStandardized(factorScores);
    const matchingRestarts = restarts.filter((restartScores) =>
      restartScores.some(
        (other) =>
          Math.abs(computeDotProduct(standardized, other)) / (samples - 1) >
          SAME_FACTOR_CORRELATION,
      ),
    );
    const genes = getRow(probability, factor).filter(
      (value, row) => value > problem.threshold && !problem.signatures.includes(variableIds[row]),
    );
    const tooSmall = genes.length < (problem.minGenes ?? 0);
    const matchesAnchor = !tooSmall && (anchorCorrelation ?? 0) >= LABEL_CORRELATION;
    return {
      name,
      founder: variableIds[factor],
      size: genes.length,
      anchorCorrelation,
      tooSmall,
      label: matchesAnchor ? variableIds[factor] : null,
      stability: restarts.length > 1 ? matchingRestarts.length / restarts.length : null,
    };
  });

  const [mass, clusters] = means.process;
  return {
    factors,
    scores,
    loadings: transpose(toFactorMatrix(means.coefficients)),
    probability: transpose(probability),
    noiseVariance: means.noiseVariance,
    dirichlet: problem.gaussian ? null : { mass, clusters },
  };
}
