import type { Arena, MatrixBlock } from "@metafactor/kernels";
import { createRange, scaleVector, splitRows, toStandardized } from "@metafactor/matrix";
import { advanceChain, type RandomGenerator } from "@metafactor/mcmc";
import type { CandidateVariables } from "../candidates";
import { createFactorPrior } from "../model";
import { createFactorSampler } from "../sampler";
import type { FactorSettings, SearchSettings } from "../settings";
import { type CandidateGenes, allocateGenes } from "./candidate-genes";
import { screenCandidates } from "./screen";
import { findSparsifyingRotations, applyRotation } from "./rotations";

export type SearchPlan = Omit<SearchSettings, "restarts"> & Pick<FactorSettings, "noisePrior">;

const SHEARS_PER_SWEEP = 3;

export interface GrowingFactor {
  /** The chain's last draw of the scores, from which the next fit resumes. */
  draw: ArrayLike<number>;
  /**
   * Posterior means from the last fit. `loadings` and `probability` cover only that fit's
   * variables.
   */
  scores: ArrayLike<number>;
  loadings: Float64Array;
  probability: Float64Array;
}

/**
 * A factor model whose variables and factors change between short fits with Gaussian scores. Only
 * the anchors are founders here, since a founder cannot load on factors that are added later.
 */
export class GrowingModel {
  /** Rows of `candidates`, the anchors first. */
  readonly variables: number[];
  readonly selected: Set<number>;
  factors: GrowingFactor[] = [];
  readonly candidates: MatrixBlock;
  readonly controls: Float32Array[];
  /** From the last fit: the standard error of each variable's loadings. */
  private standardErrors: Float64Array = new Float64Array();

  constructor(
    arena: Arena,
    readonly source: CandidateVariables,
    readonly plan: SearchPlan,
    readonly random: RandomGenerator,
  ) {
    const samples = source.sampleIds.length;
    this.candidates = arena.allocateBlock32(source.ids.length, samples);
    const { values, stride } = this.candidates;
    for (let row = 0; row < source.ids.length; row++) values.set(source.getRow(row), row * stride);
    this.controls = splitRows(source.controls, samples);
    this.variables = createRange(source.anchors);
    this.selected = new Set(this.variables);
  }

  get remainingCapacity(): number {
    return this.plan.maxVariables - this.variables.length;
  }

  addFactor(start: ArrayLike<number>, genes: number[] = []): void {
    const scores = toStandardized(start);
    const empty = new Float64Array();
    this.factors.push({ draw: scores, scores, loadings: empty, probability: empty });
    for (const gene of genes) {
      if (!this.selected.has(gene)) this.variables.push(gene);
      this.selected.add(gene);
    }
  }

  /** For each factor, the candidates that would load on it. */
  screenCandidates(threshold = this.plan.threshold): CandidateGenes[] {
    const scores = this.factors.map((factor) => factor.scores);
    return screenCandidates(this.candidates, this.controls, scores, threshold);
  }

  /** Returns the number of genes added. */
  addGenes(maxCount: number, getCandidates = () => this.screenCandidates()): number {
    const geneCount = Math.min(maxCount, this.remainingCapacity);
    if (geneCount <= 0 || this.factors.length === 0) return 0;
    const genes = allocateGenes(
      getCandidates(),
      this.countExclusiveGenes(),
      this.selected,
      geneCount,
    );
    this.variables.push(...genes);
    return genes.length;
  }

  /** For each factor, the number of genes that load on it more than on any other. */
  countExclusiveGenes(): number[] {
    const { factors } = this;
    const geneCounts = factors.map(() => 0);
    for (let gene = this.source.anchors; gene < factors[0].loadings.length; gene++) {
      const magnitudes = factors.map(({ loadings }) => Math.abs(loadings[gene] ?? 0));
      geneCounts[magnitudes.indexOf(Math.max(...magnitudes))]++;
    }
    return geneCounts;
  }

  fit(warmup: number, sweeps: number): void {
    const { candidates, variables, factors, source } = this;
    if (factors.length === 0) return;
    const samples = candidates.columns;
    const packRows = (rows: ArrayLike<number>[]) => {
      const packed = new Float32Array(rows.length * samples);
      rows.forEach((row, index) => packed.set(row, index * samples));
      return packed;
    };
    const problem = {
      samples,
      variables: packRows(variables.map((row) => candidates.getRow(row))),
      controls: source.controls,
      start: packRows(factors.map((factor) => factor.draw)),
      founders: source.anchors,
      prior: createFactorPrior(this.plan.noisePrior),
      gaussian: true,
      shears: SHEARS_PER_SWEEP,
    };
    const plan = { stream: this.random.forkStream(), warmup, sweeps, thin: Infinity };
    const { state, sums } = advanceChain(createFactorSampler, problem, undefined, plan);
    const splitFactorMeans = (values: Float64Array, length: number) =>
      splitRows(scaleVector(values, 1 / sweeps), length).slice(-factors.length);
    const scores = splitFactorMeans(sums.scores, samples);
    const loadings = splitFactorMeans(sums.coefficients, variables.length);
    const probability = splitFactorMeans(sums.probability, variables.length);
    this.standardErrors = sums.noiseVariance.map((total) => Math.sqrt(total / sweeps / samples));
    this.factors = splitRows(state.scores, samples).map((draw, factor) => ({
      draw,
      scores: scores[factor],
      loadings: loadings[factor],
      probability: probability[factor],
    }));
  }

  /**
   * After a fit, rotates pairs of factors that are mixtures of sparser ones. Returns whether any
   * were.
   */
  rotateMixedFactors(): boolean {
    const { factors, standardErrors } = this;
    const standardizedLoadings = factors.map(({ loadings }) =>
      loadings.map((value, index) => value / standardErrors[index]),
    );
    const rotations = findSparsifyingRotations(
      standardizedLoadings,
      this.source.anchors,
      this.plan.minGenes,
    );
    for (const pair of rotations) {
      const [first, second] = [factors[pair.first], factors[pair.second]];
      [first.draw, second.draw] = applyRotation(first.draw, second.draw, pair);
    }
    return rotations.length > 0;
  }

  /**
   * Removes non-anchor factors with fewer than `minGenes` genes. Returns whether any were removed.
   */
  pruneFactors(): boolean {
    const { threshold, minGenes } = this.plan;
    const previousCount = this.factors.length;
    this.factors = this.factors.filter(
      ({ probability }, factor) =>
        factor < this.source.anchors ||
        probability.filter((value) => value > threshold).length >= minGenes,
    );
    return this.factors.length < previousCount;
  }
}
