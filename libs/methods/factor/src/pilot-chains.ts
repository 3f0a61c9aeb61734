import { computeCorrelation, splitRows } from "@metafactor/matrix";
import { advanceChain, type RandomStream, deriveSubstream } from "@metafactor/mcmc";
import { computeConsensusScores } from "./agreement";
import { packStandardizedRows } from "./candidates";
import { type FactorProblem, createFactorSampler } from "./sampler";

const MAX_PILOT_COUNT = 5;
/** Two pilot chains have reached the same mode if all their factors correlate above this. */
const SAME_MODE_CORRELATION = 0.95;
const PILOT_PLAN = { warmup: 250, sweeps: 50, thin: Infinity };

/**
 * The posterior has several modes that are rotations of one another; the target is the mode reached
 * from the founders' rows. A single chain may switch to another mode during warm-up, so all chains
 * start from the consensus of several short pilot chains. Pilots use no shear moves, which keeps
 * their steps small.
 */
export function findInitialScores(problem: FactorProblem, stream: RandomStream): Float32Array {
  const pilotProblem = { ...problem, gaussian: true, shears: 0 };
  const pilotScores: Float64Array[][] = [];
  const isMajorityMode = (scores: Float64Array[]) =>
    pilotScores.filter((other) =>
      scores.every((row, factor) => computeCorrelation(row, other[factor]) > SAME_MODE_CORRELATION),
    ).length >
    MAX_PILOT_COUNT / 2;
  for (let pilot = 0; pilot < MAX_PILOT_COUNT && !pilotScores.some(isMajorityMode); pilot++) {
    const plan = { ...PILOT_PLAN, stream: deriveSubstream(stream, "pilot", pilot) };
    const { sums } = advanceChain(createFactorSampler, pilotProblem, undefined, plan);
    pilotScores.push(splitRows(sums.scores, problem.samples));
  }
  return packStandardizedRows(
    computeConsensusScores(pilotScores, problem.founders).slice(0, problem.founders),
  );
}
