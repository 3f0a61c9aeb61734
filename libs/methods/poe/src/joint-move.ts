// A joint update of the six outer-class hyperparameters and the genes' odds and limits. With rare
// outer classes or few samples, the data determine a gene's odds and limits poorly, so they are
// strongly correlated with their hyperparameters and alternating updates mix slowly. This move
// shifts each gene with the hyperparameters, as far as its likelihood allows.
import type { PoeKernel, PoePopulation } from "@metafactor/kernels";
import {
  computeCholesky,
  computeDotProduct,
  computeLogDeterminant,
  solveLowerTriangular,
  solveUpperTriangular,
} from "@metafactor/matrix";
import type { RandomGenerator } from "@metafactor/mcmc";
import type { Hyperprior } from "./population";

/**
 * An approximate log likelihood for one side of each gene: `pull` x − ½ `information` x² in the log
 * odds x, minus `cost` × the limit. It only shapes proposals, so any values leave the posterior
 * exact.
 */
export interface LikelihoodApproximation {
  information: Float64Array;
  pull: Float64Array;
  cost: Float64Array;
}

/** The fraction of a Newton step that a proposal takes. */
const STEP_FRACTION = 0.7;
const NOISE_SCALE = Math.sqrt(STEP_FRACTION * (2 - STEP_FRACTION));
/** Added to the information's diagonal, to shorten steps near a bound, where the logit diverges. */
const RIDGE = 3;
const GENES_PER_LOGARITHM = 16;

/** A Metropolis step from a normal approximation to the target (Gamerman, 1997). */
export function applyJointMove(
  kernel: PoeKernel,
  population: PoePopulation,
  prior: Hyperprior,
  evidence: LikelihoodApproximation[],
  random: RandomGenerator,
): void {
  const ranges = [prior.logOdds, prior.logOddsSpread.map(Math.log), prior.excess.map(Math.log)];
  const evaluateAt = (side: number, logits: Float64Array) =>
    evaluateSide(kernel, side, evidence[side], fromLogits(logits, ranges));
  const currentLogits = [0, 1].map((side) =>
    Float64Array.of(
      population.logOdds[side],
      Math.log(population.logOddsSpread[side]),
      Math.log(population.excess[side]),
    ).map((value, k) => Math.log((value - ranges[k][0]) / (ranges[k][1] - value))),
  );
  if (!currentLogits.every((logits) => logits.every(Number.isFinite))) return;

  let logRatio = -kernel.sumField("likelihood").sum;
  const proposals = currentLogits.map((logits, side) => {
    const { logDensity, lower, drift } = evaluateAt(side, logits);
    const noise = logits.map(() => random.drawNormal());
    logRatio -=
      logDensity + (computeLogDeterminant(lower, 3) - computeDotProduct(noise, noise)) / 2;
    const step = drift.map((value, k) => value + NOISE_SCALE * noise[k]);
    solveUpperTriangular(lower, 3, step);
    return logits.map((value, k) => value + step[k]);
  });

  const accepted = kernel.runWithRollback(() => {
    for (const side of [0, 1]) {
      shiftGenes(
        kernel,
        side,
        evidence[side],
        fromLogits(currentLogits[side], ranges),
        fromLogits(proposals[side], ranges),
      );
    }
    kernel.refresh();
    logRatio += kernel.sumField("likelihood").sum;
    proposals.forEach((proposal, side) => {
      const { logDensity, lower, drift } = evaluateAt(side, proposal);
      const noise = drift.map((value, k) => {
        let reverseStep = -value;
        for (let j = k; j < 3; j++)
          reverseStep += lower[3 * j + k] * (currentLogits[side][j] - proposal[j]);
        return reverseStep / NOISE_SCALE;
      });
      logRatio +=
        logDensity + (computeLogDeterminant(lower, 3) - computeDotProduct(noise, noise)) / 2;
    });
    return Math.log(random.drawUniform()) < logRatio;
  });
  if (!accepted) return;
  proposals.forEach((proposal, side) => {
    const { center, sd, excess } = fromLogits(proposal, ranges);
    population.logOdds[side] = center;
    population.logOddsSpread[side] = sd;
    population.excess[side] = excess;
  });
}

/** Converts one side's hyperparameters from the logit scale to their prior `ranges`. */
function fromLogits(logits: Float64Array, ranges: number[][]) {
  const fractions = logits.map((logit) => 1 / (1 + Math.exp(-logit)));
  const values = ranges.map(
    ([lowerBound, upperBound], k) => lowerBound + (upperBound - lowerBound) * fractions[k],
  );
  const derivatives = ranges.map(
    ([lowerBound, upperBound], k) => (upperBound - lowerBound) * fractions[k] * (1 - fractions[k]),
  );
  return {
    center: values[0],
    sd: Math.exp(values[1]),
    excess: Math.exp(values[2]),
    fractions,
    derivatives,
  };
}

type SideHyperparameters = ReturnType<typeof fromLogits>;

/**
 * Shifts each gene so that its log odds and limit margin keep their quantiles in the approximate
 * posterior defined by `LikelihoodApproximation`.
 */
function shiftGenes(
  kernel: PoeKernel,
  side: number,
  { information, pull, cost }: LikelihoodApproximation,
  current: SideHyperparameters,
  proposed: SideHyperparameters,
): void {
  const [logOdds, limits, margins] = (["logOdds", "limit", "gap"] as const).map((field) =>
    kernel.read(field, side),
  );
  const [before, after] = [current, proposed].map(({ sd }) => 1 / (sd * sd));
  const logHeights = new Float32Array(limits.length);
  for (let g = 0; g < limits.length; g++) {
    const distance = logOdds[g] - (pull[g] + before * current.center) / (information[g] + before);
    const posteriorMean = (pull[g] + after * proposed.center) / (information[g] + after);
    const sdRatio = Math.sqrt((information[g] + before) / (information[g] + after));
    limits[g] +=
      Math.max(margins[g], 0) *
      ((1 / current.excess + cost[g]) / (1 / proposed.excess + cost[g]) - 1);
    logHeights[g] = posteriorMean + distance * sdRatio - Math.log(limits[g]);
  }
  kernel.write("limit", side, limits);
  kernel.write("logHeight", side, logHeights);
}

/**
 * For one side: the log prior plus log Jacobian; the Cholesky factor L of the information,
 * estimated from outer products of the genes' gradients; and the proposal's mean step times Lᵀ.
 */
function evaluateSide(
  kernel: PoeKernel,
  side: number,
  { information, pull, cost }: LikelihoodApproximation,
  { center, sd, excess, fractions, derivatives }: SideHyperparameters,
) {
  const [logOdds, limits, excesses, margins, classCounts, scores] = (
    ["logOdds", "limit", "excess", "gap", "members", "score"] as const
  ).map((field) => kernel.read(field, side));
  const precision = 1 / (sd * sd);
  const rate = 1 / excess;
  let logDensity = -limits.length * Math.log(sd * excess);
  const drift = new Float64Array(3);
  const lower = new Float64Array(9);
  let squaredJacobian = 1;
  for (let g = 0; g < limits.length; g++) {
    const distance = logOdds[g] - center;
    const variance = 1 / (information[g] + precision);
    const shrinkage = precision * variance;
    const posteriorMean = (pull[g] + precision * center) * variance;
    const priorPenalty = precision * distance;
    const geneGradient = (scores[g] - priorPenalty) * shrinkage;
    const centerGradient = geneGradient + priorPenalty;
    const sdGradient =
      geneGradient * (distance + posteriorMean - center) + priorPenalty * distance + shrinkage - 1;
    let excessGradient = rate * excesses[g] - 1;
    logDensity -= 0.5 * priorPenalty * distance + rate * excesses[g];
    squaredJacobian *= variance;
    if (margins[g] > 0) {
      const marginScale = 1 / (rate + cost[g]);
      excessGradient += rate * marginScale * (1 - margins[g] * (rate + classCounts[g] / limits[g]));
      squaredJacobian *= marginScale * marginScale;
    }
    if (g % GENES_PER_LOGARITHM === 0 || g === limits.length - 1) {
      logDensity += 0.5 * Math.log(squaredJacobian);
      squaredJacobian = 1;
    }
    drift[0] += centerGradient;
    drift[1] += sdGradient;
    drift[2] += excessGradient;
    lower[0] += centerGradient * centerGradient;
    lower[3] += sdGradient * centerGradient;
    lower[4] += sdGradient * sdGradient;
    lower[6] += excessGradient * centerGradient;
    lower[7] += excessGradient * sdGradient;
    lower[8] += excessGradient * excessGradient;
  }
  for (let j = 0; j < 3; j++) {
    logDensity += Math.log(derivatives[j]);
    drift[j] = STEP_FRACTION * (drift[j] * derivatives[j] + 1 - 2 * fractions[j]);
    for (let k = 0; k <= j; k++) lower[3 * j + k] *= derivatives[j] * derivatives[k];
    lower[4 * j] += RIDGE;
  }
  computeCholesky(lower, 3);
  solveLowerTriangular(lower, 3, drift);
  return { logDensity, lower, drift };
}
