// A short pilot chain finds initial values and tunes the proposals. The main chains do not adapt.
import { getInterleavedOffset, type PoeCells, withArena } from "@metafactor/kernels";
import { centerVector, createRange } from "@metafactor/matrix";
import type { RandomGenerator } from "@metafactor/mcmc";
import {
  computePosteriorMeans,
  type PosteriorMeans,
  approximateLikelihood,
} from "./posterior-means";
import { computeGeneMetric } from "./metric";
import { PoeModel, type PoeState, type ProposalTuning } from "./model";
import type { Hyperprior } from "./population";

/** The number of sweeps in each tuning round. */
const ROUND_SWEEPS = [4, 8, 16, 32, 40];
/** The optimal acceptance rate for bimodal proposals in one dimension. */
const TARGET_ACCEPTANCE_RATE = 0.33;
/** With fewer samples, the limits cross between their modes without jump moves. */
const MIN_SAMPLES_FOR_JUMPS = 200;
const INITIAL_VALUES = { spread: 0.8, logOdds: -2.5, excess: 0.5 };

export function runPilotChain(
  cells: PoeCells,
  prior: Hyperprior,
  random: RandomGenerator,
): { start: PoeState; tuning: ProposalTuning } {
  return withArena((arena) => {
    const model = new PoeModel(arena, random, cells, prior, createInitialState(cells));
    const steps = new Float64Array(cells.samples).fill(2 / Math.sqrt(cells.genes));
    const computeTuning = (averages: PosteriorMeans): ProposalTuning => ({
      metric: computeGeneMetric(averages, model.population, cells),
      evidence: averages.sides.map(approximateLikelihood),
      steps,
      ...(cells.free >= MIN_SAMPLES_FOR_JUMPS && {
        bulk: { mean: averages.mean, spread: averages.logSpread.map(Math.exp) },
      }),
    });
    model.kernel.refresh();
    let tuning = computeTuning(computePosteriorMeans(model.kernel, 1));
    let sweepCount = 0;
    const sweep = () => {
      const adaptationRate = 8 / (12 + sweepCount++);
      model
        .sweep()
        .forEach(
          (accepted, i) =>
            (steps[i] *= Math.exp(adaptationRate * (Number(accepted) - TARGET_ACCEPTANCE_RATE))),
        );
    };
    for (const sweeps of ROUND_SWEEPS) {
      model.tune(tuning);
      tuning = computeTuning(computePosteriorMeans(model.kernel, sweeps, sweep));
    }
    return { start: model.getState(), tuning };
  });
}

/**
 * The initial state: each gene's middle class is at its median, and its limits cover all its
 * values.
 */
function createInitialState({ genes, samples, values }: PoeCells): PoeState {
  const effects = new Float32Array(samples);
  const forEachValue = (visit: (gene: number, sample: number, value: number) => void) => {
    for (let g = 0; g < genes; g++) {
      const row = getInterleavedOffset(g, samples);
      for (let i = 0; i < samples; i++) visit(g, i, values[row + 4 * i]);
    }
  };
  forEachValue((_, i, value) => (effects[i] += Math.min(Math.max(value, -2), 2) / genes));
  centerVector(effects);
  const createConstantRow = (value: number) => new Float32Array(genes).fill(value);
  const [upperLimits, lowerLimits] = createRange(2).map(() =>
    createConstantRow(3 * INITIAL_VALUES.spread + INITIAL_VALUES.excess),
  );
  forEachValue((g, i, value) => {
    upperLimits[g] = Math.max(upperLimits[g], value - effects[i] + INITIAL_VALUES.excess);
    lowerLimits[g] = Math.max(lowerLimits[g], effects[i] - value + INITIAL_VALUES.excess);
  });
  return {
    genes: {
      mean: [createConstantRow(0)],
      logSpread: [createConstantRow(Math.log(INITIAL_VALUES.spread))],
      logHeight: [upperLimits, lowerLimits].map((row) =>
        row.map((limit) => INITIAL_VALUES.logOdds - Math.log(limit)),
      ),
      limit: [upperLimits, lowerLimits],
      momentum: createRange(4).map(() => createConstantRow(0)),
    },
    effects,
    population: {
      mean: 0,
      meanSpread: 0.3,
      shape: 2,
      rate: 2 * INITIAL_VALUES.spread * INITIAL_VALUES.spread,
      logOdds: [INITIAL_VALUES.logOdds, INITIAL_VALUES.logOdds],
      logOddsSpread: [1, 1],
      excess: [1, 1],
    },
  };
}
