import { addBlock } from "@metafactor/kernels";
import { createRange } from "@metafactor/matrix";
import type { Sampler } from "@metafactor/mcmc";
import { type CoefficientState, type CoefficientSums, drainBlock } from "@metafactor/regression";
import { DirichletScores, type DirichletState } from "./dirichlet";
import { drawLoadings } from "./loadings";
import { type FactorData, FactorModel } from "./model";
import { drawGaussianScores, ScoreLikelihood } from "./scores";
import { JointMoves } from "./joint-moves";

export interface FactorProblem extends FactorData {
  gaussian: boolean;
  /** The maximum number of factors that are the source of a shear move in one sweep. */
  shears: number;
}

export interface FactorState {
  scores: Float32Array;
  regression: CoefficientState;
  dirichlet: DirichletState | null;
}

/** `process` holds the Dirichlet process's mass and its number of clusters. */
export type FactorSums = CoefficientSums & Record<"scores" | "process", Float64Array>;

/** Sweeps that update only the loadings, to fit them to the initial scores. */
const LOADING_WARMUP_SWEEPS = 12;
const MONITORED_PER_FACTOR = 3;

export const createFactorSampler: Sampler<FactorProblem, FactorState, FactorSums> = (
  arena,
  random,
  problem,
  state,
) => {
  const model = new FactorModel(arena, random, problem, state);
  const { scores, loadings, regression } = model;
  const likelihood = new ScoreLikelihood(model);
  const dirichlet = problem.gaussian
    ? undefined
    : new DirichletScores(model, likelihood, state?.dirichlet ?? undefined);
  const scoreSums = arena.allocateBlock32(scores.rows, scores.columns);
  let process = new Float64Array(2);
  const transforms = new JointMoves(model);
  const factors = createRange(scores.rows);

  if (!state) {
    model.refreshStatistics();
    for (let sweep = 0; sweep < LOADING_WARMUP_SWEEPS; sweep++) drawLoadings(model);
  }

  /** Evenly spaced indices below `count` to monitor, with a different offset for each factor. */
  const getMonitoredIndices = (factor: number, count: number) =>
    createRange(MONITORED_PER_FACTOR).map((index) =>
      Math.floor(((index * scores.rows + factor) * count) / (MONITORED_PER_FACTOR * scores.rows)),
    );

  return {
    sweep() {
      if (dirichlet) {
        dirichlet.draw();
        process[0] += dirichlet.mass;
        process[1] += dirichlet.clusters;
      } else drawGaussianScores(model, likelihood);
      model.refreshStatistics();
      transforms.refresh();
      for (const source of random.shuffle(factors).slice(0, problem.shears))
        transforms.shear(source);
      for (const factor of factors) transforms.rescale(factor);
      addBlock(scoreSums, scores);
      drawLoadings(model);
    },
    getMonitoredValues: () => [
      ...createRange(scores.rows).flatMap((factor) => [
        ...getMonitoredIndices(factor, scores.columns).map(
          (sample) => scores.getRow(factor)[sample],
        ),
        loadings.getRow(factor)[factor],
        regression.kernel.precision.values[getMonitoredIndices(factor, loadings.columns)[1]],
      ]),
      ...(dirichlet ? [dirichlet.mass] : []),
    ],
    drainSums() {
      const sums = { ...regression.drainSums(), scores: drainBlock(scoreSums), process };
      process = new Float64Array(2);
      return sums;
    },
    getState: () => ({
      scores: Float32Array.from(scores.read()),
      regression: regression.getState(),
      dirichlet: dirichlet?.getState() ?? null,
    }),
  };
};
