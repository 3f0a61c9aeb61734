import type { Arena } from "./arena";

/** The number of Taylor coefficients: powers 0 to `SERIES_TERMS` − 1. */
export const SERIES_TERMS = 9;

/** Samples that share an intercept in a logistic regression of `y` on `x`. */
export class LogisticGroup {
  readonly x: Float64Array;
  readonly y: Float64Array;
  /** The sums of log(1 + e^η), p, p x, w, w x and w x², where w = p (1 − p). */
  readonly sums: Float64Array;
  /** The loss in powers of changes in the intercept (rows) and the slope (columns). */
  readonly series: Float64Array;
  /**
   * Per left-out sample: the coefficient changes that minimize `series`, and its minimum or NaN.
   */
  readonly folds: Record<"intercepts" | "slopes" | "losses", Float64Array>;
  private readonly addresses: Record<
    "x" | "y" | "sums" | "series" | "sampleSeries" | keyof LogisticGroup["folds"],
    number
  >;

  constructor(
    private readonly arena: Arena,
    readonly count: number,
  ) {
    const [x, y, intercepts, slopes, losses] = Array.from({ length: 5 }, () =>
      arena.allocateFloat64(count),
    );
    [this.x, this.y, this.folds] = [x, y, { intercepts, slopes, losses }];
    this.sums = arena.allocateFloat64(6);
    this.series = arena.allocateFloat64(SERIES_TERMS * SERIES_TERMS);
    this.addresses = {
      x: x.byteOffset,
      y: y.byteOffset,
      intercepts: intercepts.byteOffset,
      slopes: slopes.byteOffset,
      losses: losses.byteOffset,
      sums: this.sums.byteOffset,
      series: this.series.byteOffset,
      sampleSeries: arena.allocateBytes(8 * SERIES_TERMS * (count + 1)),
    };
  }

  /** Sets `sums`, over the first `count` samples. */
  computeSums(intercept: number, slope: number, count: number): void {
    this.arena.kernels.computeLogisticSums(
      this.addresses.sums,
      this.addresses.x,
      count,
      intercept,
      slope,
    );
  }

  /** Sets `series` to the Taylor expansion at `intercept` and `slope`. */
  expandSeries(intercept: number, slope: number): void {
    const { series, sampleSeries, x, y } = this.addresses;
    this.arena.kernels.computeLogisticSeries(
      series,
      sampleSeries,
      x,
      y,
      this.count,
      intercept,
      slope,
    );
  }

  /** Sets `folds` from the current `series`. */
  solveFolds(): void {
    const { intercepts, slopes, losses, series, sampleSeries, x } = this.addresses;
    this.arena.kernels.solveLogisticFolds(
      intercepts,
      slopes,
      losses,
      series,
      sampleSeries,
      x,
      this.count,
    );
  }
}
