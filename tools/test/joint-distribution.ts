// Tests that a sampler draws from its model's posterior. A model provides:
//   sampler                      as for the chain runner
//   drawState(random)            the parameters, from their prior
//   drawProblem(state, random)   data, given the parameters
//   statistics(state, problem)   named numbers, bounded or light-tailed
import { computeMean, createRange, computeStandardDeviation } from "@metafactor/matrix";
import { advanceChain, RandomGenerator } from "@metafactor/mcmc";

/** With 20 statistics, a correct sampler exceeds this |z| for about one seed in 800. */
export const Z_LIMIT = 4;

const advanceState = ({ sampler }, problem, state, sweeps, random) =>
  advanceChain(sampler, problem, state, {
    stream: random.forkStream(),
    warmup: 0,
    sweeps,
    thin: Infinity,
  }).state;

/**
 * Geweke's (2004) test. Alternating sweeps and new data preserves the prior distribution, so no
 * statistic may drift. Returns each statistic's drift as a z score over independent replicates.
 */
export function runJointDistributionTest(model, { replicates, steps }) {
  const random = new RandomGenerator("joint distribution");
  const drifts = createRange(replicates).map(() => {
    let state = model.drawState(random);
    let problem = model.drawProblem(state, random);
    const before = model.statistics(state, problem);
    for (let step = 0; step < steps; step++) {
      if (step > 0) problem = model.drawProblem(state, random);
      state = advanceState(model, problem, state, 2, random);
    }
    const after = model.statistics(state, problem);
    return Object.fromEntries(Object.keys(after).map((name) => [name, after[name] - before[name]]));
  });
  return computeZScores(drifts, (drift) => computeMean(drift) / computeStandardDeviation(drift));
}

/**
 * Simulation-based calibration (Talts et al., 2018). The rank of the true value among the draws of
 * a newly initialised chain must be uniform. Returns z scores for the ranks' location and
 * dispersion.
 */
export function runCalibrationTest(model, { replicates, warmup, draws, thin }) {
  const random = new RandomGenerator("calibration");
  const rankStatistics = createRange(replicates).map(() => {
    const truth = model.drawState(random);
    const problem = model.drawProblem(truth, random);
    let state = advanceState(model, problem, undefined, warmup, random);
    const posteriorDraws = createRange(draws).map(() => {
      state = advanceState(model, problem, state, thin, random);
      return model.statistics(state, problem);
    });
    const entries = Object.entries(model.statistics(truth, problem)).flatMap(([name, value]) => {
      const below = posteriorDraws.filter((draw) => draw[name] < value).length;
      const tied = posteriorDraws.filter((draw) => draw[name] === value).length;
      const centredRank = (below + random.drawUniform() * (tied + 1)) / (draws + 1) - 0.5;
      return [
        [`${name}: centre`, centredRank * Math.sqrt(12)],
        [`${name}: dispersion`, (Math.abs(centredRank) - 0.25) * Math.sqrt(48)],
      ];
    });
    return Object.fromEntries(entries);
  });
  return computeZScores(rankStatistics, computeMean);
}

/** Returns the statistics whose |z| is at least `Z_LIMIT`, or NaN. */
export const findFailures = (scores) =>
  Object.entries(scores).filter(([, z]) => !(Math.abs(z) < Z_LIMIT));

function computeZScores(replicates, standardizedMean) {
  return Object.fromEntries(
    Object.keys(replicates[0]).map((name) => [
      name,
      standardizedMean(replicates.map((values) => values[name])) * Math.sqrt(replicates.length),
    ]),
  );
}
