import type { Arena } from "./arena";
import type { MatrixBlock } from "./block";
import type { VectorRandom } from "./random";

/** Bytes per tile of variables. A tile is updated for every term while it is in the cache. */
const TILE_BYTES = 2048;

/** Rows of a tile that the Cauchy update uses, of which the last two hold uniform variates. */
const CAUCHY_WORK_ROWS = 11;
/** Values that describe a pair: 4 for each term, their cross-product, and 4 for each Cauchy slab. */
const PAIR_COLUMNS = 17;
/** Inflates the diagonal of a pair's Gram matrix, so that collinear terms have finite estimates. */
const RIDGE_FACTOR = 1.001;

/** The distribution of a non-zero coefficient. */
export type SlabFamily = "cauchy" | "normal";

/** One term's prior: non-zero with these log odds, and then drawn from the slab. */
export interface Slab {
  logOdds: number;
  /** The variance of a normal slab, or the squared scale of a Cauchy slab. */
  variance: number;
}

/** The state of many regressions on one design, and the Gibbs updates of it. Blocks are terms × variables. */
export class SpikeSlab {
  readonly coefficients: MatrixBlock;
  /** Each term's cross-product with each variable. */
  readonly cross: MatrixBlock;
  /** The terms' cross-products with each other. */
  readonly gram: MatrixBlock;
  /** One row: the reciprocal of each noise variance. */
  readonly precision: MatrixBlock;
  /** Each variable's sum of squares, xᵀx. */
  readonly sumOfSquares: Float32Array;
  /** Multiplies the rate of each variable's noise prior. */
  readonly noiseTrend: Float32Array;
  /** A variable may use only the terms whose index is below its limit. */
  readonly limit: Float32Array;
  /** Running sums over updates. The caller reads and clears them. */
  readonly sums: { probability: MatrixBlock; mean: MatrixBlock; noiseVariance: MatrixBlock };

  private readonly tableBytes: number;
  private readonly weights: MatrixBlock;
  private readonly pairs: MatrixBlock;
  private readonly work: number;
  private readonly list: number;
  /** The address of a buffer of normal variates. The consumed part is refilled after each draw. */
  private readonly normals: number;
  private readonly totals: Float64Array;

  constructor(
    private readonly arena: Arena,
    readonly terms: number,
    readonly variables: number,
    private readonly random: VectorRandom,
    readonly slabFamily: SlabFamily = "normal",
  ) {
    // A padding term, which no variable may use, completes the last pair if `terms` is odd.
    const tables = arena.allocateBlock32(4 * (terms + 1), variables);
    const getTable = (index: number) => tables.slice(index * (terms + 1)).slice(0, terms);
    this.tableBytes = (terms + 1) * tables.rowBytes;
    this.coefficients = getTable(0);
    this.cross = getTable(1);
    this.sums = {
      probability: getTable(2),
      mean: getTable(3),
      noiseVariance: arena.allocateBlock32(1, variables),
    };
    this.gram = arena.allocateBlock32(terms, terms);
    this.precision = arena.allocateBlock32(1, variables);
    this.sumOfSquares = arena.allocateFloat32(tables.stride).fill(-1).subarray(0, variables);
    this.noiseTrend = arena.allocateFloat32(tables.stride).fill(1).subarray(0, variables);
    this.limit = arena.allocateFloat32(tables.stride).subarray(0, variables).fill(terms);
    this.weights = arena.allocateBlock32(terms + 1, terms);
    this.pairs = arena.allocateBlock32(Math.ceil(terms / 2), PAIR_COLUMNS);
    this.work = arena.allocateBytes(Math.max(terms + 2, CAUCHY_WORK_ROWS) * TILE_BYTES);
    this.normals = arena.allocateBytes(2 * TILE_BYTES);
    arena.kernels.fillNormal(random.state, this.normals, 2 * TILE_BYTES);
    this.list = arena.allocateBytes(16 * (terms + 1));
    this.totals = arena.allocateFloat64(2);
  }

  /** Draws every coefficient, taking the terms two at a time in the given order. */
  drawCoefficients(order: ArrayLike<number>, slabs: Slab[]): void {
    const { computeProduct32, fillNormal, fillUniform, drawCauchyPair, drawNormalPair } =
      this.arena.kernels;
    const isCauchy = this.slabFamily === "cauchy";
    const drawPair = isCauchy ? drawCauchyPair : drawNormalPair;
    const { coefficients, weights, pairs, terms, work, list } = this;
    const stride = coefficients.rowBytes;
    const getTerm = (index: number) => (index < terms ? order[index] : terms);
    for (let pair = 0; pair < pairs.rows; pair++) {
      this.writePairParameters(pair, getTerm(2 * pair), getTerm(2 * pair + 1), slabs);
      if (isCauchy) this.writeCauchyParameters(pair);
    }
    for (let start = 0; start < stride; start += TILE_BYTES) {
      const width = Math.min(TILE_BYTES, stride - start);
      const tile = coefficients.address + start;
      for (let pair = 0; pair < pairs.rows; pair++) {
        const otherTermWeights = weights.address + 2 * pair * weights.rowBytes;
        computeProduct32(
          work,
          otherTermWeights,
          2,
          weights.rowBytes,
          tile,
          terms,
          stride,
          width,
          list,
        );
        fillUniform(this.random.state, work + 2 * width, width);
        if (isCauchy) {
          fillUniform(this.random.state, work + (CAUCHY_WORK_ROWS - 2) * width, 2 * width);
        }
        const usedBytes = drawPair(
          tile,
          this.tableBytes,
          getTerm(2 * pair) * stride,
          getTerm(2 * pair + 1) * stride,
          this.precision.address + start,
          this.limit.byteOffset + start,
          work,
          width,
          pairs.address + pair * pairs.rowBytes,
          this.normals,
        );
        fillNormal(this.random.state, this.normals, 32 * Math.ceil(usedBytes / 32));
      }
    }
  }

  /**
   * Draws each precision from Gamma(shape, rate × trend + half the residual sum of squares). Returns
   * the sums of precision × trend and of its logarithm.
   */
  drawPrecision(shape: number, rate: number): { sum: number; logSum: number } {
    const { computeProduct32, fillGamma, drawPrecision } = this.arena.kernels;
    const { coefficients, gram, weights, terms, work, totals } = this;
    const stride = coefficients.rowBytes;
    // The quadratic form needs only one triangle, doubled.
    for (let i = 0; i < terms; i++) {
      for (let j = 0, offset = i * gram.stride; j < terms; j++, offset++) {
        weights.values[offset] = (Math.sign(i - j) + 1) * gram.values[offset];
      }
    }
    totals[0] = totals[1] = 0;
    for (let start = 0; start < stride; start += TILE_BYTES) {
      const width = Math.min(TILE_BYTES, stride - start);
      const tile = coefficients.address + start;
      const gammas = work + terms * width;
      computeProduct32(
        work,
        weights.address,
        terms,
        gram.rowBytes,
        tile,
        terms,
        stride,
        width,
        this.list,
      );
      fillGamma(this.random.state, gammas, width, shape);
      drawPrecision(
        tile,
        this.cross.address + start,
        stride,
        terms,
        work,
        width,
        this.sumOfSquares.byteOffset + start,
        gammas,
        rate,
        this.noiseTrend.byteOffset + start,
        this.precision.address + start,
        this.sums.noiseVariance.address + start,
        totals.byteOffset,
      );
    }
    return { sum: totals[0], logSum: totals[1] };
  }

  /** The number of a term's non-zero coefficients, and the sum of their squares. */
  summarizeTerm(term: number): { count: number; squares: number } {
    const { coefficients, totals } = this;
    totals[0] = totals[1] = 0;
    const row = coefficients.address + term * coefficients.rowBytes;
    this.arena.kernels.accumulateRowTotals(row, coefficients.rowBytes, totals.byteOffset);
    return { count: totals[0], squares: totals[1] };
  }

  /**
   * Calls `callback` with the number of non-zero coefficients of `term` and their log likelihood,
   * up to a constant, as a function of the Cauchy slab's squared scale. That function is valid only
   * during the call.
   */
  withCauchyLikelihood<T>(
    term: number,
    callback: (count: number, logLikelihood: (scaleSquared: number) => number) => T,
  ): T {
    const { gatherSquares, sumLog1p } = this.arena.kernels;
    const { address, rowBytes } = this.coefficients;
    return this.arena.withScope(() => {
      const squares = this.arena.allocateBytes(rowBytes + 16);
      const count = gatherSquares(address + term * rowBytes, rowBytes, squares);
      return callback(
        count,
        (scaleSquared) =>
          -0.5 * count * Math.log(scaleSquared) - sumLog1p(squares, 4 * count, 1 / scaleSquared),
      );
    });
  }

  /** Writes the parameters of a pair of terms, and their Gram matrix rows with the pair zeroed. */
  private writePairParameters(pair: number, first: number, second: number, slabs: Slab[]): void {
    const { values: gram, stride } = this.gram;
    const parameters = this.pairs.values;
    const weights = this.weights.values;
    for (let side = 0; side < 2; side++) {
      const term = side === 0 ? first : second;
      const isRealTerm = term < this.terms;
      const { logOdds, variance } = isRealTerm ? slabs[term] : { logOdds: 0, variance: 1 };
      const offset = pair * this.pairs.stride + 4 * side;
      parameters[offset] = isRealTerm ? gram[term * stride + term] : 0;
      parameters[offset + 1] = 1 / variance;
      parameters[offset + 2] = logOdds - 0.5 * Math.log(variance);
      parameters[offset + 3] = term;
      for (let j = 0; j < this.terms; j++) {
        const isOtherTerm = isRealTerm && j !== first && j !== second;
        weights[(2 * pair + side) * stride + j] = isOtherTerm ? gram[term * stride + j] : 0;
      }
    }
    parameters[pair * this.pairs.stride + 8] =
      second < this.terms ? gram[first * stride + second] : 0;
  }

  /**
   * Extends `writePairParameters` for `drawSlabPrecisions`. Each term gets its row of the pair's inverse Gram
   * matrix, the reciprocal of its own cross-product, and its slab's squared scale.
   */
  private writeCauchyParameters(pair: number): void {
    const parameters = this.pairs.getRow(pair);
    // The padding term's cross-products are zero.
    const diagonal1 = RIDGE_FACTOR * parameters[0] || 1;
    const diagonal2 = RIDGE_FACTOR * parameters[4] || 1;
    const offDiagonal = parameters[8];
    const determinant = diagonal1 * diagonal2 - offDiagonal * offDiagonal;
    const inverseOffDiagonal = -offDiagonal / determinant;
    parameters.set(
      [diagonal2 / determinant, inverseOffDiagonal, 1 / diagonal1, 1 / parameters[1]],
      9,
    );
    parameters.set(
      [inverseOffDiagonal, diagonal1 / determinant, 1 / diagonal2, 1 / parameters[5]],
      13,
    );
    for (const logOddsIndex of [2, 6]) parameters[logOddsIndex] += 0.5 * Math.log(2 / Math.PI);
  }
}
