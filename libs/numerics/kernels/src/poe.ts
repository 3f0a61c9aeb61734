import * as layout from "../assembly/poe/layout";
import type { Arena } from "./arena";
import type { PoeCells, PoePopulation } from "./poe-data";
import type { VectorRandom } from "./random";

/** A gene's fields. Two-sided fields have the upper side at index 0 and the lower at index 1. */
const FIELDS = {
  mean: layout.MEAN_OFFSET,
  logSpread: layout.LOG_SIGMA_OFFSET,
  /** Two sides: the log of π± / (κ± π⁰). */
  logHeight: layout.LOG_DENSITY_RATIO_OFFSET,
  /** Two sides: κ±. */
  limit: layout.LIMIT_OFFSET,
  /** Ten numbers: a lower triangular factor of the covariance of μ, log σ and the log heights. */
  metric: layout.METRIC_OFFSET,
  /** Four numbers, standard normal at stationarity. */
  momentum: layout.MOMENTUM_OFFSET,
  /** Two sides. */
  knee: layout.BREAKPOINT_OFFSET,
  /** The remaining fields are derived, and all but the first three are two-sided. See layout.ts. */
  likelihood: layout.LIKELIHOOD_OFFSET,
  posterior: layout.POSTERIOR_OFFSET,
  precision: layout.PRECISION_OFFSET,
  logOdds: layout.LOG_ODDS_OFFSET,
  excess: layout.LIMIT_EXCESS_OFFSET,
  extreme: layout.EXTREME_VALUE_OFFSET,
  gap: layout.LIMIT_MARGIN_OFFSET,
  members: layout.CLASS_COUNT_OFFSET,
  score: layout.SCORE_OFFSET,
};

export type PoeField = keyof typeof FIELDS;

const RECORD_LENGTH = layout.RECORD_BYTES / 4;

/** Every gene's mixture of a normal and two uniform classes, and the updates that read the data. */
export class PoeKernel {
  /** α, for each sample. */
  readonly effects: Float32Array;
  /** The sum of each value's POE over the calls of `drawEffects`, interleaved like `values`. */
  readonly sums: Float32Array;
  private readonly values: Float32Array;
  private readonly records: Float32Array;
  private readonly prior: Float32Array;
  private readonly scratch: number;
  private readonly groups: number;

  constructor(
    private readonly arena: Arena,
    private readonly random: VectorRandom,
    private readonly cells: PoeCells,
  ) {
    this.groups = Math.ceil(cells.genes / 4);
    this.values = arena.allocateFloat32(cells.values.length);
    this.values.set(cells.values);
    this.sums = arena.allocateFloat32(cells.values.length);
    this.records = arena.allocateFloat32(RECORD_LENGTH * this.groups);
    this.effects = arena.allocateFloat32(cells.samples);
    this.scratch = arena.allocateBytes(64 * cells.samples);
    this.prior = arena.allocateFloat32(layout.PRIOR_EXCESS_RATE + 2);
    for (const side of [0, 1]) this.write("knee", side, [Infinity]);
  }

  get genes(): number {
    return this.cells.genes;
  }

  read(field: PoeField, index = 0, out = new Float32Array(this.genes)): Float32Array {
    const { records } = this;
    const start = FIELDS[field] / 4 + 4 * index;
    for (let g = 0; g < out.length; g++)
      out[g] = records[start + RECORD_LENGTH * (g >> 2) + (g & 3)];
    return out;
  }

  /** The sum and the sum of squares of `field` over the genes. */
  sumField(field: PoeField, index = 0): { sum: number; squares: number } {
    const { records, genes } = this;
    const start = FIELDS[field] / 4 + 4 * index;
    let [sum, squares] = [0, 0];
    for (let g = 0; g < genes; g++) {
      const value = records[start + RECORD_LENGTH * (g >> 2) + (g & 3)];
      sum += value;
      squares += value * value;
    }
    return { sum, squares };
  }

  /** Sets `field` for every gene. Call `refresh` afterwards. */
  write(field: PoeField, index: number, values: ArrayLike<number>): void {
    const { records, groups } = this;
    const start = FIELDS[field] / 4 + 4 * index;
    for (let g = 0; g < 4 * groups; g++) {
      records[start + RECORD_LENGTH * (g >> 2) + (g & 3)] = values[Math.min(g, values.length - 1)];
    }
  }

  /**
   * Recomputes derived fields. Call it after changing effects or parameters, except by `drawGenes`.
   */
  refresh(population?: PoePopulation): void {
    this.bindKernels(population).refreshPoe();
  }

  /** Rolls back the changes that `attempt` makes to the gene records, unless it returns true. */
  runWithRollback(attempt: () => boolean): boolean {
    return this.arena.withScope(() => {
      const saved = this.arena.allocateFloat32(this.records.length);
      saved.set(this.records);
      const accepted = attempt();
      if (!accepted) this.records.set(saved);
      return accepted;
    });
  }

  /**
   * Keeps the changes of `propose` for each gene whose log posterior increases by more than its
   * entry in `thresholds`. Call `refresh` with the same `population` first.
   */
  proposePerGene(population: PoePopulation, thresholds: Float64Array, propose: () => void): void {
    const { records, genes } = this;
    const saved = records.slice();
    const before = this.read("posterior");
    propose();
    this.refresh(population);
    const after = this.read("posterior");
    for (let lane = 0; lane < 4 * this.groups; lane++) {
      const g = Math.min(lane, genes - 1);
      if (after[g] - before[g] > thresholds[g]) continue;
      const start = RECORD_LENGTH * (lane >> 2) + (lane & 3);
      for (let offset = start; offset < start + RECORD_LENGTH; offset += 4)
        records[offset] = saved[offset];
    }
  }

  /** Updates every gene's limit on `side`, then its μ, σ and heights jointly. */
  drawGenes(population: PoePopulation, side: number): void {
    this.bindKernels(population).drawPoeGenes(this.random.state, side);
  }

  /**
   * A Metropolis step for each sample's effect, in which the limits shift with the extreme values.
   * `proposals` must be symmetric. `accept` receives the log ratio without the effect's prior.
   */
  drawEffects(
    population: PoePopulation,
    proposals: Float32Array,
    accept: (sample: number, logRatio: number) => boolean,
  ): void {
    const { arena, effects } = this;
    const { genes, samples } = this.cells;
    const kernels = this.bindKernels(population);
    arena.withScope(() => {
      const proposed = arena.allocateFloat32(3 * samples);
      proposals.forEach((value, i) => {
        proposed[i] = value;
        proposed[samples + i] = Math.min(value, effects[i]);
        proposed[2 * samples + i] = Math.max(value, effects[i]);
      });
      const logRatios = arena.allocateFloat64(samples);
      const ratios = arena.allocateBytes(32 * samples);
      kernels.comparePoeEffects(
        this.random.state,
        genes,
        proposed.byteOffset,
        ratios,
        logRatios.byteOffset,
        this.sums.byteOffset,
      );
      const accepted = arena.allocateInt32(samples);
      logRatios.forEach((logRatio, i) => {
        accepted[i] = Number(accept(i, logRatio));
        if (accepted[i]) effects[i] = proposals[i];
      });
      kernels.commitPoeLimits(accepted.byteOffset);
    });
  }

  private bindKernels(population?: PoePopulation): Arena["kernels"] {
    const { prior, cells } = this;
    if (population) {
      const toPrecision = (sd: number) => 1 / (sd * sd);
      prior[layout.PRIOR_MEAN] = population.mean;
      prior[layout.PRIOR_MEAN_PRECISION] = toPrecision(population.meanSpread);
      prior[layout.PRIOR_SHAPE] = population.shape;
      prior[layout.PRIOR_RATE] = population.rate;
      prior.set(population.logOdds, layout.PRIOR_LOG_ODDS);
      prior.set(population.logOddsSpread.map(toPrecision), layout.PRIOR_LOG_ODDS_PRECISION);
      prior.set(
        population.excess.map((mean) => 1 / mean),
        layout.PRIOR_EXCESS_RATE,
      );
    }
    const addresses = [this.values, this.records, this.effects, prior].map((a) => a.byteOffset);
    this.arena.kernels.bindPoe(...addresses, this.scratch, this.groups, cells.samples, cells.free);
    return this.arena.kernels;
  }
}
