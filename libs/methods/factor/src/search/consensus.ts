import { createInputError } from "@metafactor/errors";
import { withArena } from "@metafactor/kernels";
import {
  computeDotProduct,
  createRange,
  getRows,
  scaleVector,
  computeSum,
} from "@metafactor/matrix";
import type { RandomGenerator } from "@metafactor/mcmc";
import { computeConsensusScores } from "../agreement";
import type { CandidateVariables } from "../candidates";
import type { CandidateGenes } from "./candidate-genes";
import { FINAL_FIT_SWEEPS, type SearchResult } from "./evolutionary-search";
import { GrowingModel, type SearchPlan } from "./growing-model";

/** The variables and initial scores for the final fit. */
export interface ConsensusModel {
  /** Rows of the candidates, the founders first. */
  variables: number[];
  /** Each factor's starting scores. */
  scores: ArrayLike<number>[];
}

/**
 * In choosing a founder: the weight of its squared loadings on later factors, which must become
 * zero.
 */
const CROSS_LOADING_PENALTY = 8;

/** Keeps the factors that most restarts found, and selects the top genes for each. */
export function buildConsensus(
  candidates: CandidateVariables,
  restarts: SearchResult[],
  plan: SearchPlan,
  random: RandomGenerator,
): ConsensusModel {
  return withArena((arena) => {
    const model = new GrowingModel(arena, candidates, plan, random);
    const restartScores = restarts.map(({ scores }) => getRows(scores));
    for (const scores of computeConsensusScores(restartScores, candidates.anchors))
      model.addFactor(scores);
    model.addGenes(Infinity, () => scoreByMarginalCorrelation(model));
    do model.fit(...FINAL_FIT_SWEEPS);
    while (model.pruneFactors());
    if (model.factors.length === 0) {
      throw createInputError({
        message: `The searches agree on no group of ${plan.minGenes} or more genes that vary together.`,
        remedy: "Name anchors, or use more samples.",
      });
    }
    return chooseFounders(model);
  });
}

/**
 * Scores each factor's candidates by their marginal correlation with it. The screening statistic
 * favors genes that several factors explain jointly, and a fit to those could rotate away from the
 * consensus scores.
 */
function scoreByMarginalCorrelation(model: GrowingModel): CandidateGenes[] {
  return model.screenCandidates().map(({ rows }, factor) => {
    const { scores } = model.factors[factor];
    return {
      rows,
      merits: rows.map((row) => Math.abs(computeDotProduct(model.candidates.getRow(row), scores))),
    };
  });
}

/**
 * Orients each non-anchor factor so that its loadings are mostly positive. Chooses as its founder a
 * gene with a large loading on it and small loadings on later factors, which a founder may not
 * have.
 */
function chooseFounders({ factors, variables, source }: GrowingModel): ConsensusModel {
  const founders = createRange(source.anchors);
  const scores = factors.map(({ scores, loadings }, factor) => {
    if (factor < source.anchors) return scores;
    const sign = computeSum(loadings.map((loading) => loading * loading * loading)) < 0 ? -1 : 1;
    const founderScores = loadings.map((loading, gene) => {
      if (founders.includes(gene)) return -Infinity;
      const laterLoadings = factors.slice(factor + 1).map((other) => other.loadings[gene]);
      const signedSquare = sign * loading * Math.abs(loading);
      return signedSquare > 0
        ? (signedSquare * signedSquare) /
            (signedSquare + CROSS_LOADING_PENALTY * computeDotProduct(laterLoadings, laterLoadings))
        : signedSquare;
    });
    founders.push(founderScores.indexOf(Math.max(...founderScores)));
    return scaleVector(Float64Array.from(scores), sign);
  });
  const otherGenes = createRange(variables.length).filter((gene) => !founders.includes(gene));
  return { variables: [...founders, ...otherGenes].map((gene) => variables[gene]), scores };
}
