// The mixture of Shen et al. (2004), "Mixture modeling of microarray data", with its classes integrated out.
import {
  type Arena,
  type PoeCells,
  PoeKernel,
  type PoePopulation,
  VectorRandom,
} from "@metafactor/kernels";
import { computeMean, createRange } from "@metafactor/matrix";
import type { RandomGenerator } from "@metafactor/mcmc";
import { type LikelihoodApproximation, applyJointMove } from "./joint-move";
import { type TypicalGeneParameters, applyLimitJumps, computeBreakpoints } from "./limit-jump";
import { drawPopulation, type Hyperprior } from "./population";

/** The number of rows of each kernel field in a saved state. */
const FIELD_ROW_COUNTS = { mean: 1, logSpread: 1, logHeight: 2, limit: 2, momentum: 4 } as const;
type StateField = keyof typeof FIELD_ROW_COUNTS;
const STATE_FIELDS = Object.keys(FIELD_ROW_COUNTS) as StateField[];

export interface PoeState {
  genes: Record<StateField, Float32Array[]>;
  effects: Float32Array;
  population: PoePopulation;
}

/** Proposal parameters. They affect a chain's mixing, but not its stationary distribution. */
export interface ProposalTuning {
  /** The rows of the kernel's `metric` field. */
  metric: Float32Array[];
  /** For each sample, the standard deviation of proposals for its effect. */
  steps: Float64Array;
  /** The likelihood approximation for each side. */
  evidence: LikelihoodApproximation[];
  /** Present only if the cohort is large enough to need mode jumps of the limits. */
  bulk?: TypicalGeneParameters;
}

const GENE_MOVES_PER_SWEEP = 4;

export class PoeModel {
  readonly kernel: PoeKernel;
  readonly population: PoePopulation;
  private steps: Float64Array = new Float64Array(0);
  private evidence: LikelihoodApproximation[] = [];
  private bulk?: TypicalGeneParameters;

  constructor(
    arena: Arena,
    private readonly random: RandomGenerator,
    cells: PoeCells,
    private readonly prior: Hyperprior,
    state: PoeState,
  ) {
    this.kernel = new PoeKernel(arena, new VectorRandom(arena, random), cells);
    for (const field of STATE_FIELDS) {
      state.genes[field].forEach((row, index) => this.kernel.write(field, index, row));
    }
    this.kernel.effects.set(state.effects);
    this.population = structuredClone(state.population);
  }

  tune({ metric, steps, evidence, bulk }: ProposalTuning): void {
    metric.forEach((row, index) => this.kernel.write("metric", index, row));
    this.steps = steps;
    this.evidence = evidence;
    this.bulk = bulk;
    if (bulk)
      for (const side of [0, 1]) this.kernel.write("knee", side, computeBreakpoints(bulk, side));
  }

  /** Runs one sweep. Returns, for each sample, whether its effect's proposal was accepted. */
  sweep(): boolean[] {
    const accepted = this.drawEffects();
    this.kernel.refresh(this.population);
    if (this.bulk) applyLimitJumps(this.kernel, this.population, this.bulk, this.random);
    const first = this.random.drawInteger(2);
    for (let move = 0; move < GENE_MOVES_PER_SWEEP; move++) {
      this.kernel.drawGenes(this.population, (first + move) % 2);
      drawPopulation(this.population, this.kernel, this.prior, this.random);
    }
    applyJointMove(this.kernel, this.population, this.prior, this.evidence, this.random);
    return accepted;
  }

  /**
   * Sum-to-zero effects are independent normal effects minus their mean, which is absorbed in μ. So
   * this redraws that mean, updates each effect separately, and absorbs their new mean in μ.
   */
  private drawEffects(): boolean[] {
    const { kernel, population, prior, random, steps } = this;
    const { effects } = kernel;
    const variance = prior.effectSpread * prior.effectSpread;
    const shrinkage = variance / effects.length / (prior.mean * prior.mean);
    const offset =
      shrinkage * population.mean +
      Math.sqrt((variance / effects.length) * (1 - shrinkage)) * random.drawNormal();
    const logPrior = (effect: number) => (-(effect + offset) * (effect + offset)) / (2 * variance);

    const proposals = effects.map((effect, i) => effect + steps[i] * drawBimodalStep(random));
    const accepted: boolean[] = [];
    kernel.drawEffects(population, proposals, (i, logRatio) => {
      accepted[i] =
        Math.log(random.drawUniform()) < logRatio + logPrior(proposals[i]) - logPrior(effects[i]);
      return accepted[i];
    });
    const shift = computeMean(effects);
    effects.set(effects.map((effect) => effect - shift));
    kernel.write(
      "mean",
      0,
      kernel.read("mean").map((value) => value + shift),
    );
    population.mean += shift;
    return accepted;
  }

  getState(): PoeState {
    const { kernel } = this;
    const readRows = (field: StateField) =>
      createRange(FIELD_ROW_COUNTS[field]).map((row) => kernel.read(field, row));
    return {
      genes: Object.fromEntries(
        STATE_FIELDS.map((field) => [field, readRows(field)]),
      ) as PoeState["genes"],
      effects: kernel.effects.slice(),
      population: structuredClone(this.population),
    };
  }
}

/**
 * A step of unit variance that is seldom near zero, which mixes better (Yang and Rodríguez, 2013).
 */
function drawBimodalStep(random: RandomGenerator): number {
  return (random.drawUniform() < 0.5 ? -0.95 : 0.95) + 0.31 * random.drawNormal();
}
