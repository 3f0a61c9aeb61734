import { addScaledVector, createEvenlySpacedIndices } from "@metafactor/matrix";
import type { Sampler } from "@metafactor/mcmc";
import { PoeModel, type PoeState } from "./model";
import type { PoeProblem } from "./problem";

/** The kernel field and side for each per-gene posterior sum. */
const AVERAGED_FIELDS = {
  mean: ["mean", 0],
  logSpread: ["logSpread", 0],
  overLogOdds: ["logOdds", 0],
  underLogOdds: ["logOdds", 1],
  overLogHeight: ["logHeight", 0],
  underLogHeight: ["logHeight", 1],
} as const;
type AveragedName = keyof typeof AVERAGED_FIELDS;
const AVERAGED_NAMES = Object.keys(AVERAGED_FIELDS) as AveragedName[];

/** `poe` is interleaved, as the problem's values are. */
export type PoeSums = Record<AveragedName | "effects" | "poe", Float64Array>;

const MONITORED_SAMPLES = 10;
/** The number of genes monitored for each averaged quantity. */
const MONITORED_GENES = 5;

export const createPoeSampler: Sampler<PoeProblem, PoeState, PoeSums> = (
  arena,
  random,
  { cells, prior, start, tuning },
  state = start,
) => {
  const model = new PoeModel(arena, random, cells, prior, state);
  model.tune(tuning);
  const { kernel, population } = model;
  const createGeneSums = () =>
    Object.fromEntries(
      AVERAGED_NAMES.map((name) => [name, new Float64Array(cells.genes)]),
    ) as Record<AveragedName, Float64Array>;
  let sums = { ...createGeneSums(), effects: new Float64Array(cells.samples) };
  const current = AVERAGED_NAMES.map(() => new Float32Array(cells.genes));
  const samples = createEvenlySpacedIndices(MONITORED_SAMPLES, cells.samples);
  const genes = createEvenlySpacedIndices(MONITORED_GENES * AVERAGED_NAMES.length, cells.genes);

  return {
    sweep() {
      model.sweep();
      AVERAGED_NAMES.forEach((name, index) => {
        const [field, side] = AVERAGED_FIELDS[name];
        addScaledVector(sums[name], kernel.read(field, side, current[index]), 1);
      });
      addScaledVector(sums.effects, kernel.effects, 1);
    },
    getMonitoredValues: () => [
      population.mean,
      population.meanSpread,
      population.shape,
      population.shape / population.rate,
      ...population.logOdds,
      ...population.logOddsSpread,
      ...population.excess,
      ...samples.map((sample) => kernel.effects[sample]),
      ...genes.map((gene, index) => current[index % AVERAGED_NAMES.length][gene]),
    ],
    drainSums() {
      const result = { ...sums, poe: new Float64Array(kernel.sums) };
      kernel.sums.fill(0);
      sums = { ...createGeneSums(), effects: new Float64Array(cells.samples) };
      return result;
    },
    getState: () => model.getState(),
  };
};
