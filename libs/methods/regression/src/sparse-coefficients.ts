// The sparse regression of Merl et al. (section 2.2 and appendix), given its sufficient statistics.
// The factor model reuses it, with the sampled scores as terms.
import {
  type Arena,
  type MatrixBlock,
  type Slab,
  type SlabFamily,
  SpikeSlab,
  VectorRandom,
} from "@metafactor/kernels";
import { computeMedian, createRange } from "@metafactor/matrix";
import { runMetropolisSteps, type RandomGenerator } from "@metafactor/mcmc";
import { drawNoisePrior, type NoisePrior } from "./noise-prior";

export interface SparsityPrior {
  /** The Beta(a, b) prior of ρ, the fraction of variables that a term can affect. */
  baseRate: [a: number, b: number];
  /** The distribution of a non-zero coefficient. If absent, it is normal. */
  slab?: SlabFamily;
  /** τ, the variance of a normal slab or the squared scale of a Cauchy slab, is inverse Gamma. */
  slabVariance: [shape: number, rate: number];
  /** ψ, a noise variance, is inverse Gamma. If absent, its parameters are learned. */
  noise?: [shape: number, rate: number];
}

export interface CoefficientState {
  /** Terms × variables. */
  coefficients: Float32Array;
  precision: Float32Array;
  baseRates: number[];
  slabVariances: number[];
  noisePrior: NoisePrior;
}

export type CoefficientSums = Record<
  "probability" | "coefficients" | "noiseVariance",
  Float64Array
>;

/**
 * The mean of π's Be(9, 1) prior. With π integrated out, a coefficient is non-zero with probability
 * 0.9ρ.
 */
const MEAN_SLAB_PROBABILITY = 0.9;
/** The initial ρ. It is high because a chain mixes slowly near ρ = 0. */
const INITIAL_BASE_RATE = 0.3;

export class SparseCoefficients {
  readonly kernel: SpikeSlab;
  readonly variates: VectorRandom;
  readonly baseRates: number[];
  readonly slabVariances: number[];
  noisePrior: NoisePrior;
  private readonly typicalVariance: number;

  /** The sample count minus one, since centering integrates out the intercepts. */
  private readonly degreesOfFreedom: number;

  constructor(
    arena: Arena,
    private readonly random: RandomGenerator,
    readonly prior: SparsityPrior,
    data: { terms: number; sumOfSquares: ArrayLike<number>; samples: number },
    state?: CoefficientState,
  ) {
    const { terms, sumOfSquares } = data;
    this.variates = new VectorRandom(arena, random);
    this.kernel = new SpikeSlab(arena, terms, sumOfSquares.length, this.variates, prior.slab);
    this.kernel.sumOfSquares.set(sumOfSquares);
    this.degreesOfFreedom = data.samples - 1;
    this.typicalVariance = computeMedian(sumOfSquares) / this.degreesOfFreedom || 1;

    const initial = state ?? this.createInitialState();
    this.kernel.coefficients.write(initial.coefficients);
    this.kernel.precision.write(initial.precision);
    this.baseRates = [...initial.baseRates];
    this.slabVariances = [...initial.slabVariances];
    this.noisePrior = initial.noisePrior;
  }

  /**
   * Draws coefficients in pairs. Pairing correlated terms lets an effect move between them in one
   * step.
   */
  drawCoefficients(): void {
    const slabs = this.baseRates.map((rate, term): Slab => {
      const probability = MEAN_SLAB_PROBABILITY * rate;
      const logOdds = Math.max(-80, Math.log(probability / (1 - probability)));
      return { logOdds, variance: this.slabVariances[term] };
    });
    this.kernel.drawCoefficients(drawPairedOrder(this.kernel.gram, this.random), slabs);
  }

  drawNoise(): void {
    const { shape, rate } = this.noisePrior;
    const sums = this.kernel.drawPrecision(shape + this.degreesOfFreedom / 2, rate);
    if (this.prior.noise) return;
    const precisions = { ...sums, count: this.kernel.variables };
    this.noisePrior = drawNoisePrior(
      this.noisePrior,
      precisions,
      this.typicalVariance,
      this.random,
    );
  }

  /**
   * Draws τ and ρ for `term`. `fixedZeros` and `fixedNonZeros` count its structurally fixed
   * coefficients.
   */
  drawTermPrior(term: number, fixedZeros = 0, fixedNonZeros = 0): void {
    const { random, prior } = this;
    const { count, slabVariance } =
      prior.slab === "cauchy" ? this.drawCauchyScale(term) : this.drawNormalVariance(term);
    this.slabVariances[term] = slabVariance;

    const rate = this.baseRates[term];
    const zeros = this.kernel.variables - count - fixedZeros;
    const eligibleZeros = random.drawBinomial(
      zeros,
      ((1 - MEAN_SLAB_PROBABILITY) * rate) / (1 - MEAN_SLAB_PROBABILITY * rate),
    );
    const [a, b] = prior.baseRate;
    this.baseRates[term] = random.drawBeta(
      a + count - fixedNonZeros + eligibleZeros,
      b + zeros - eligibleZeros,
    );
  }

  drainSums(): CoefficientSums {
    const { probability, mean, noiseVariance } = this.kernel.sums;
    return {
      probability: drainBlock(probability),
      coefficients: drainBlock(mean),
      noiseVariance: drainBlock(noiseVariance),
    };
  }

  /**
   * Sets the chain's state to `coefficients`, and to the precisions implied by `residualSquares`.
   */
  initializeState(coefficients: Float64Array, residualSquares: Float64Array): void {
    const { shape, rate } = this.noisePrior;
    const precision = residualSquares.map(
      (squares) => (shape + this.degreesOfFreedom / 2) / (rate + Math.max(0, squares) / 2),
    );
    this.kernel.coefficients.write(coefficients);
    this.kernel.precision.write(precision);
  }

  getState(): CoefficientState {
    return {
      coefficients: Float32Array.from(this.kernel.coefficients.read()),
      precision: this.kernel.precision.getRow(0).slice(),
      baseRates: [...this.baseRates],
      slabVariances: [...this.slabVariances],
      noisePrior: this.noisePrior,
    };
  }

  /** Draws τ, and counts the term's non-zero coefficients. */
  private drawNormalVariance(term: number): { count: number; slabVariance: number } {
    const { count, squares } = this.kernel.summarizeTerm(term);
    const [shape, rate] = this.prior.slabVariance;
    return { count, slabVariance: (rate + squares / 2) / this.random.drawGamma(shape + count / 2) };
  }

  /** Draws τ by Metropolis steps on log τ, with the scale mixture's precisions integrated out. */
  private drawCauchyScale(term: number): { count: number; slabVariance: number } {
    const [shape, rate] = this.prior.slabVariance;
    return this.kernel.withCauchyLikelihood(term, (count, logLikelihood) => {
      const logDensity = (logTau: number) =>
        logLikelihood(Math.exp(logTau)) - shape * logTau - rate * Math.exp(-logTau);
      // Each coefficient's Fisher information on log τ is 1/8.
      const standardDeviation = 1 / Math.sqrt(shape + count / 8);
      const initial = Math.log(this.slabVariances[term]);
      const logTau = runMetropolisSteps(logDensity, initial, standardDeviation, this.random);
      return { count, slabVariance: Math.exp(logTau) };
    });
  }

  private createInitialState(): CoefficientState {
    const { terms, variables, sumOfSquares } = this.kernel;
    const [shape, rate] = this.prior.noise ?? [2, this.typicalVariance];
    return {
      coefficients: new Float32Array(terms * variables),
      precision: sumOfSquares.map(
        (squares) => (shape + this.degreesOfFreedom / 2) / (rate + squares / 4),
      ),
      baseRates: createRange(terms).map(() => INITIAL_BASE_RATE),
      slabVariances: createRange(terms).map(
        () => this.prior.slabVariance[1] / this.prior.slabVariance[0],
      ),
      noisePrior: { shape, rate },
    };
  }
}

/** Reads a running sum and clears it. */
export function drainBlock(block: MatrixBlock): Float64Array {
  const values = block.read();
  block.values.fill(0);
  return values;
}

/**
 * A random order of the terms, in which each at an odd index tends to correlate with its
 * predecessor.
 */
function drawPairedOrder({ values, stride, rows }: MatrixBlock, random: RandomGenerator): number[] {
  const order = random.shuffle(createRange(rows));
  for (let index = 1; index < rows; index += 2) {
    const row = order[index - 1] * stride;
    let best = index;
    for (let other = index, maxWeight = 0; other < rows; other++) {
      const term = order[other];
      const similarity = Math.abs(values[row + term]) / Math.sqrt(values[term * stride + term]);
      const weight = similarity * random.drawUniform();
      if (weight > maxWeight) [best, maxWeight] = [other, weight];
    }
    [order[index], order[best]] = [order[best], order[index]];
  }
  return order;
}
