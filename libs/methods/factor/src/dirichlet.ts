import {
  addOuterProduct,
  type MatrixBlock,
  centerRows,
  sumColumnSquares,
  computeCrossProduct,
  NormalMixture,
} from "@metafactor/kernels";
import {
  computeDotProduct,
  computeLogDeterminant,
  createRange,
  solveLowerTriangular,
  solveUpperTriangular,
} from "@metafactor/matrix";
import type { FactorModel } from "./model";
import type { ScoreLikelihood } from "./scores";

export interface DirichletState {
  /** Each sample's cluster index. The indices are consecutive from 0. */
  assignment: Int32Array;
  /** α, the total mass. */
  mass: number;
}

/** Scores from a Dirichlet process with base N(0, I) and mass α ~ Gamma(1, 1). */
export class DirichletScores {
  mass: number;
  private readonly assignment: Int32Array;
  private members: number[][] = [];
  private readonly mixture: NormalMixture;
  private readonly newClusterScores: MatrixBlock;
  private readonly whitenedScores: MatrixBlock;

  constructor(
    private readonly model: FactorModel,
    private readonly likelihood: ScoreLikelihood,
    state?: DirichletState,
  ) {
    const { arena } = model;
    const { rows: factors, columns: samples } = model.scores;
    this.mass = state?.mass ?? samples / 2;
    this.assignment = Int32Array.from(state?.assignment ?? createRange(samples));
    this.mixture = new NormalMixture(arena, factors, samples);
    this.newClusterScores = arena.allocateBlock32(factors, samples);
    this.whitenedScores = arena.allocateBlock32(factors, samples);
    this.relabelClusters();
  }

  get clusters(): number {
    return this.members.length;
  }

  draw(): void {
    this.likelihood.refresh();
    this.drawLocation();
    this.likelihood.whitenEvidence();
    this.likelihood.drawIndependent(this.newClusterScores);
    this.drawAssignments();
    this.relabelClusters();
    this.drawClusterScores();
    this.drawMass();
    centerRows(this.model.scores);
  }

  getState(): DirichletState {
    return { assignment: this.assignment.slice(), mass: this.mass };
  }

  /**
   * Draws the scores' mean and then the intercepts. Centering integrates both out, but clustering
   * needs them.
   */
  private drawLocation(): void {
    const { arena, random, scores, priorShare, regression } = this.model;
    const { evidence, information, weighted } = this.likelihood;
    const { rows: factors, columns: samples } = scores;
    arena.withScope(() => {
      const totals = arena.allocateBlock32(1, factors);
      computeCrossProduct(totals, priorShare, scores);
      const offset = Float64Array.from(
        totals.getRow(0),
        (total) => -total / this.clusters + random.drawNormal() / Math.sqrt(this.clusters),
      );
      const errors = arena.allocateBlock32(1, weighted.columns);
      regression.variates.fillNormal(errors);
      const precision = regression.kernel.precision.values;
      for (let i = 0; i < errors.columns; i++)
        errors.values[i] /= Math.sqrt(samples * precision[i]);
      computeCrossProduct(totals, errors, weighted);
      for (let factor = 0; factor < factors; factor++) {
        totals.values[factor] += computeDotProduct(offset, information.subarray(factor * factors));
      }
      const ones = arena.allocateBlock32(1, samples);
      ones.getRow(0).fill(1);
      addOuterProduct(evidence, totals, ones);
      addOuterProduct(scores, totals.write(offset), ones);
    });
  }

  /**
   * The Pólya urn update, on the log scale. With y = L⁻¹b, a cluster of m other samples at λ has
   * weight m exp(½|λ|² − ½|y − Lᵀλ|²), and a new cluster has weight α / det L.
   */
  private drawAssignments(): void {
    const { assignment, mixture, newClusterScores, whitenedScores } = this;
    const { scores, random } = this.model;
    const { whitened, whitenedDraw, lower } = this.likelihood;
    const { rows: factors } = scores;
    const sizes = this.members.map((members) => members.length);
    const baseLogWeights: number[] = [];
    const emptyClusters: number[] = [];
    const initializeCluster = (
      cluster: number,
      sample: number,
      squares: Float32Array,
      centers: MatrixBlock,
    ) => {
      baseLogWeights[cluster] = squares[sample] / 2;
      mixture.setCenter(cluster, centers, sample);
    };
    const resizeCluster = (cluster: number, size: number) => {
      sizes[cluster] = size;
      mixture.offsets[cluster] = baseLogWeights[cluster] + (size === 1 ? 0 : Math.log(size));
    };

    const [oldSquares, newSquares] = [sumColumnSquares(scores), sumColumnSquares(newClusterScores)];
    this.likelihood.whiten(whitenedScores, scores);
    mixture.offsets.fill(-Infinity);
    this.members.forEach(([first], cluster) => {
      initializeCluster(cluster, first, oldSquares, whitenedScores);
      resizeCluster(cluster, sizes[cluster]);
    });

    const newClusterLogWeight = Math.log(this.mass) - computeLogDeterminant(lower, factors) / 2;
    for (let sample = 0; sample < assignment.length; sample++) {
      let cluster = assignment[sample];
      resizeCluster(cluster, sizes[cluster] - 1);
      if (sizes[cluster] === 0) emptyClusters.push(cluster);
      cluster = mixture.draw(
        whitened,
        sample,
        sizes.length,
        newClusterLogWeight,
        random.drawUniform(),
      );
      if (cluster < 0) {
        cluster = emptyClusters.pop() ?? sizes.push(0) - 1;
        initializeCluster(cluster, sample, newSquares, whitenedDraw);
      }
      resizeCluster(cluster, sizes[cluster] + 1);
      assignment[sample] = cluster;
    }
  }

  private relabelClusters(): void {
    const { assignment } = this;
    const newIndices = new Int32Array(assignment.length).fill(-1);
    this.members = [];
    assignment.forEach((oldIndex, sample) => {
      if (newIndices[oldIndex] < 0) newIndices[oldIndex] = this.members.push([]) - 1;
      assignment[sample] = newIndices[oldIndex];
      this.members[newIndices[oldIndex]].push(sample);
    });
    const priorWeights = this.model.priorShare.values;
    assignment.forEach(
      (cluster, sample) => (priorWeights[sample] = 1 / this.members[cluster].length),
    );
  }

  /** Redraws each cluster's scores: for m members, from N((I + mM)⁻¹ Σb, (I + mM)⁻¹). */
  private drawClusterScores(): void {
    const { scores, random } = this.model;
    const { rows: factors, stride, values } = scores;
    const evidence = this.likelihood.evidence.values;
    this.likelihood.drawIndependent(scores);

    const multiSampleClusters = this.members.filter((members) => members.length > 1);
    const lower = new Float64Array(factors * factors);
    const draw = new Float64Array(factors);
    let factorizedSize = 0;
    for (const members of multiSampleClusters.sort((a, b) => a.length - b.length)) {
      if (members.length !== factorizedSize) this.likelihood.factorPrecision(members.length, lower);
      factorizedSize = members.length;
      for (let factor = 0; factor < factors; factor++) {
        draw[factor] = 0;
        for (const sample of members) draw[factor] += evidence[factor * stride + sample];
      }
      solveLowerTriangular(lower, factors, draw);
      for (let factor = 0; factor < factors; factor++) draw[factor] += random.drawNormal();
      solveUpperTriangular(lower, factors, draw);
      for (let factor = 0; factor < factors; factor++) {
        for (const sample of members) values[factor * stride + sample] = draw[factor];
      }
    }
  }

  /** Draws the mass α (Escobar and West, 1995, section 6). */
  private drawMass(): void {
    const { random } = this.model;
    const samples = this.assignment.length;
    const rate = 1 - Math.log(random.drawBeta(this.mass + 1, samples));
    const odds = this.clusters / (samples * rate);
    const shape = this.clusters + (random.drawUniform() < odds / (1 + odds) ? 1 : 0);
    this.mass = random.drawGamma(shape) / rate;
  }
}
