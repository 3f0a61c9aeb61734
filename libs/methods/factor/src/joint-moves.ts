import {
  addBlock,
  addOuterProduct,
  type MatrixBlock,
  computeCrossProduct,
  computeProduct,
  scaleColumns,
  shearProducts,
  computeSymmetricProduct,
} from "@metafactor/kernels";
import {
  computeCholesky,
  createRange,
  solveLowerTriangular,
  solveUpperTriangular,
  computeSum,
} from "@metafactor/matrix";
import type { FactorModel } from "./model";

/**
 * The minimum sum of squares of a shear's source. With very few clusters a factor's scores can be
 * nearly zero, and a shear would amplify rounding errors. The move leaves its source unchanged, so
 * skipping it on this condition preserves the posterior.
 */
const MIN_SUM_OF_SQUARES = 0.01;

/**
 * Joint moves of scores and loadings along posterior ridges, where alternating Gibbs updates mix
 * slowly. Each move draws from a group of transformations with probability proportional to the
 * posterior density times the Jacobian (Liu and Sabatti, 2000), and updates the regression's
 * sufficient statistics.
 */
export class JointMoves {
  /**
   * The scores' cross-products under the prior: one term per cluster, centered on the clusters'
   * mean.
   */
  private readonly moments: MatrixBlock;
  private degreesOfFreedom = 0;

  private readonly rows: Record<"scores" | "loadings" | "cross" | "gram", MatrixBlock>[];
  private readonly factorCross: MatrixBlock;
  private readonly weightedScores: MatrixBlock;
  private readonly weighted: MatrixBlock;
  private readonly products: MatrixBlock;
  private readonly perVariable: Record<"fitted" | "curvature" | "gradient", MatrixBlock>;
  private readonly perFactor: MatrixBlock;
  private readonly perTerm: MatrixBlock;
  private readonly indexBuffer: Int32Array;
  private readonly lower: Float64Array;
  private readonly shearBuffer: Float64Array;
  private readonly negativeMeans: MatrixBlock;

  constructor(private readonly model: FactorModel) {
    const { arena, scores, loadings, controls } = model;
    const { cross, gram } = model.regression.kernel;
    const factors = scores.rows;
    this.moments = arena.allocateBlock32(factors, factors);
    this.factorCross = cross.slice(controls.rows);
    this.rows = createRange(factors).map((factor) => ({
      scores: scores.slice(factor, factor + 1),
      loadings: loadings.slice(factor, factor + 1),
      cross: this.factorCross.slice(factor, factor + 1),
      gram: gram.slice(controls.rows + factor).slice(0, 1),
    }));
    this.weightedScores = arena.allocateBlock32(factors, scores.columns);
    this.weighted = arena.allocateBlock32(factors, loadings.columns);
    this.products = arena.allocateBlock32(factors, factors);
    const allocateRow = () => arena.allocateBlock32(1, loadings.columns);
    this.perVariable = { fitted: allocateRow(), curvature: allocateRow(), gradient: allocateRow() };
    this.perFactor = arena.allocateBlock32(1, factors);
    this.lower = new Float64Array(factors * factors);
    this.shearBuffer = new Float64Array(factors);
    this.indexBuffer = new Int32Array(loadings.columns);
    this.perTerm = arena.allocateBlock32(1, gram.rows);
    this.negativeMeans = arena.allocateBlock32(1, factors);
  }

  /** Recomputes `moments`. Call it after each draw of the scores. */
  refresh(): void {
    const { scores, priorShare } = this.model;
    const { moments, perFactor: totals } = this;
    scaleColumns(this.weightedScores, scores, priorShare);
    computeSymmetricProduct(moments, this.weightedScores, scores);
    computeCrossProduct(totals, priorShare, scores);
    const clusters = Math.round(computeSum(priorShare.values));
    const negativeMeans = this.negativeMeans.write(totals.values.map((total) => -total / clusters));
    addOuterProduct(moments, negativeMeans, totals);
    this.degreesOfFreedom = clusters - 1;
  }

  /** Multiplies a factor's scores by a drawn s, and divides its loadings by s and their variance τ by s². */
  rescale(factor: number): void {
    const { regression, random, controls } = this.model;
    const { moments } = this;
    const term = controls.rows + factor;
    const [shape, rate] = regression.prior.slabVariance;
    const squares = Math.max(0, moments.values[factor * moments.stride + factor]);
    const squared =
      random.drawGamma(this.degreesOfFreedom / 2 + shape) /
      (squares / 2 + rate / regression.slabVariances[term]);
    const s = Math.sqrt(squared);
    const { scores, loadings, cross } = this.rows[factor];
    addBlock(scores, scores, s - 1);
    addBlock(cross, cross, s - 1);
    addBlock(loadings, loadings, 1 / s - 1);
    regression.slabVariances[term] /= squared;
    scaleRowAndColumn(regression.kernel.gram, term, s);
    scaleRowAndColumn(moments, factor, s);
  }

  /**
   * Adds εₗ times the scores of `source` to each other factor l. For variables that load on
   * `source`, that loading compensates exactly; for the others, the residuals change. The sparsity
   * pattern is preserved, and ε is conditionally normal.
   */
  shear(source: number): void {
    const { scores, loadings, regression, controls } = this.model;
    const { gram } = regression.kernel;
    if (this.moments.values[source * this.moments.stride + source] < MIN_SUM_OF_SQUARES) return;
    const sourceRows = this.rows[source];
    const freeIndices = this.findFreeLoadings(source);
    const shearWeights = this.drawShear(source, freeIndices);
    if (!shearWeights) return;

    const shear = this.perFactor.write(shearWeights);
    const { fitted } = this.perVariable;
    computeProduct(fitted, shear, loadings);
    for (const i of freeIndices) sourceRows.loadings.values[i] -= fitted.values[i];
    addOuterProduct(scores, shear, sourceRows.scores);
    addOuterProduct(this.factorCross, shear, sourceRows.cross);
    this.perTerm.values.set(shearWeights, controls.rows);
    shearProducts(gram, this.perTerm, controls.rows + source);
    shearProducts(this.moments, shear, source);
  }

  /**
   * The variables with a non-zero loading on `factor`, except its founder, whose loading must stay
   * positive.
   */
  private findFreeLoadings(factor: number): Int32Array {
    const { values, columns } = this.rows[factor].loadings;
    const { indexBuffer } = this;
    const founder = factor < this.model.founders ? factor : -1;
    let count = 0;
    for (let i = 0; i < columns; i++) {
      indexBuffer[count] = i;
      count += Number(values[i] !== 0) & Number(i !== founder);
    }
    return indexBuffer.subarray(0, count);
  }

  private drawShear(source: number, freeIndices: Int32Array): Float64Array | undefined {
    const { random, loadings, regression, controls } = this.model;
    const { moments, weighted, products } = this;
    const { fitted, curvature, gradient } = this.perVariable;
    const sourceRows = this.rows[source];
    const term = controls.rows + source;
    const slabPrecision = 1 / regression.slabVariances[term];
    const squares = sourceRows.gram.values[term];
    const { precision, coefficients } = regression.kernel;
    computeProduct(fitted, sourceRows.gram, coefficients);
    gradient.values.set(sourceRows.cross.values);
    addBlock(gradient, fitted, -1);
    scaleColumns(gradient, gradient, precision);
    curvature.values.fill(0);
    addBlock(curvature, precision, squares);
    for (const i of freeIndices) {
      curvature.values[i] = slabPrecision;
      gradient.values[i] = sourceRows.loadings.values[i] * slabPrecision;
    }
    scaleColumns(weighted, loadings, curvature);
    computeSymmetricProduct(products, weighted, loadings);
    computeCrossProduct(this.perFactor, gradient, loadings);

    const factors = loadings.rows;
    const shear = this.perFactor.read(this.shearBuffer);
    const lower = products.read(this.lower);
    for (let other = 0; other < factors; other++) {
      shear[other] -= moments.values[source * moments.stride + other];
      lower[other * factors + other] += moments.values[source * moments.stride + source];
      // The source's own element is not part of the move, so its row and column are set to the
      // identity.
      lower[source * factors + other] = lower[other * factors + source] = other === source ? 1 : 0;
    }
    if (!computeCholesky(lower, factors)) return undefined;
    solveLowerTriangular(lower, factors, shear);
    for (let other = 0; other < factors; other++) shear[other] += random.drawNormal();
    solveUpperTriangular(lower, factors, shear);
    shear[source] = 0;
    return shear;
  }
}

/** Updates H Hᵀ for multiplying one row of H by `s`. */
function scaleRowAndColumn({ values, stride, rows }: MatrixBlock, row: number, s: number) {
  for (let j = 0; j < rows; j++) values[row * stride + j] *= s;
  for (let i = 0; i < rows; i++) values[i * stride + row] *= s;
}
