import { RowSubset, type Arena } from "@metafactor/kernels";
import {
  computeCholesky,
  computeLogDeterminant,
  solveLowerTriangular,
  solveUpperTriangular,
  computeSum,
} from "@metafactor/matrix";

/** A mode holds each study's shape and intercept, and then a coefficient for each covariate. */
const SHAPE = 0;
const INTERCEPT = 1;
export const PARAMETERS_PER_BASELINE_HAZARD = 2;

/** The prior of a shape is Gamma(1, rate 0.8). Intercepts and coefficients are N(0, 1). */
const SHAPE_RATE = 0.8;
const HALF_LOG_2_PI = 0.5 * Math.log(2 * Math.PI);
const MAX_ITERATIONS = 200;
/** The relative decrease in the log posterior that is tolerated as rounding error. */
const RELATIVE_TOLERANCE = 1e-12;

/** Patients who share a baseline hazard. */
export interface Stratum {
  covariates: Float64Array[];
  times: Float64Array;
  events: ArrayLike<number>;
}

/**
 * Fits Weibull regressions on subsets of the covariates. With z = (log t, 1, x), and θ a study's
 * shape and intercept followed by the coefficients, a patient's cumulative hazard is w = exp(θ·z),
 * and the study's log likelihood is
 *
 *     events × log(shape) + θ·Σ δz − Σ δ log t − Σ w.
 *
 * It is concave in θ, and both derivatives come from the one matrix Σ w z zᵀ.
 */
export class WeibullFitter {
  /** The index of the first coefficient in a mode. */
  readonly first: number;
  /** `eventSums` is Σ δz for every row of z. */
  private readonly studies: { subset: RowSubset; eventSums: Float64Array; events: number }[];
  /** The exponential model without covariates: the fallback initial values for any fit. */
  private readonly nullModel: { baselines: number[]; logPosterior: number };
  private readonly constant: number;
  private size = 0;
  private point = new Float64Array(0);
  private step = new Float64Array(0);
  private curvature = new Float64Array(0);

  constructor(arena: Arena, strata: Stratum[]) {
    this.first = PARAMETERS_PER_BASELINE_HAZARD * strata.length;
    this.studies = strata.map(({ covariates, times, events }) => {
      const rows = [times.map(Math.log), times.map(() => 1), ...covariates];
      const block = arena.allocateBlock64(rows.length, times.length);
      rows.forEach((row, index) => block.getRow(index).set(row));
      return {
        subset: new RowSubset(block),
        eventSums: Float64Array.from(rows, (row) =>
          computeSum(row.filter((_, i) => events[i] === 1)),
        ),
        events: computeSum(events),
      };
    });
    // The 2π of each normal prior cancels with that of the Laplace approximation; the shapes'
    // remain.
    this.constant = computeSum(
      this.studies.map(({ eventSums }) => Math.log(SHAPE_RATE) + HALF_LOG_2_PI - eventSums[SHAPE]),
    );

    const baselines = strata.flatMap(({ times, events }) => [
      1,
      Math.log(computeSum(events) / computeSum(times)),
    ]);
    this.selectMembers([]);
    this.point.set(baselines);
    this.nullModel = { baselines, logPosterior: this.computeLogPosterior() };
  }

  /**
   * The Laplace log marginal likelihood of the model with `members`. Newton's method starts at
   * `mode` and writes the result to it. It stops when the next step is shorter than `tolerance`
   * posterior standard deviations.
   */
  fit(members: readonly number[], mode: Float64Array, tolerance: number): number {
    this.selectMembers(members);
    const { size, point, step, curvature } = this;
    for (let j = 0; j < size; j++) point[j] = mode[j];
    let value = this.computeLogPosterior();
    if (!(value >= this.nullModel.logPosterior)) {
      point.fill(0).set(this.nullModel.baselines);
      value = this.computeLogPosterior();
    }

    for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
      const squaredLength = this.computeNewtonStep();
      if (squaredLength < tolerance * tolerance) {
        for (let j = 0; j < size; j++) mode[j] = point[j] + step[j];
        return (
          this.constant + value + 0.5 * (squaredLength - computeLogDeterminant(curvature, size))
        );
      }
      const minValue = value - RELATIVE_TOLERANCE * (1 + Math.abs(value));
      for (let j = 0; j < size; j++) mode[j] = point[j];
      for (let length = 1; length > 0; length /= 2) {
        for (let j = 0; j < size; j++) point[j] = mode[j] + length * step[j];
        value = this.computeLogPosterior();
        if (value >= minValue) break;
      }
    }
    throw new Error("A Weibull fit did not converge.");
  }

  private selectMembers(members: readonly number[]): void {
    for (const { subset } of this.studies) {
      subset.resize(PARAMETERS_PER_BASELINE_HAZARD + members.length);
      subset.rows[SHAPE] = SHAPE;
      subset.rows[INTERCEPT] = INTERCEPT;
      for (let j = 0; j < members.length; j++) {
        subset.rows[PARAMETERS_PER_BASELINE_HAZARD + j] =
          PARAMETERS_PER_BASELINE_HAZARD + members[j];
      }
    }
    this.size = this.first + members.length;
    if (this.step.length >= this.size) return;
    const capacity = 2 * this.size;
    this.point = new Float64Array(capacity);
    this.step = new Float64Array(capacity);
    this.curvature = new Float64Array(capacity * capacity);
  }

  /**
   * The log posterior up to a constant, or NaN for a negative shape. Also sets each patient's
   * weight.
   */
  private computeLogPosterior(): number {
    const { studies, point, first: coefficientOffset } = this;
    let value = 0;
    for (let j = coefficientOffset; j < this.size; j++) value -= 0.5 * point[j] * point[j];
    for (
      let baselineOffset = 0;
      baselineOffset < coefficientOffset;
      baselineOffset += PARAMETERS_PER_BASELINE_HAZARD
    ) {
      const { subset, eventSums, events } =
        studies[baselineOffset / PARAMETERS_PER_BASELINE_HAZARD];
      const { size, rows, coefficients } = subset;
      const shape = point[baselineOffset + SHAPE];
      const intercept = point[baselineOffset + INTERCEPT];
      value += events * Math.log(shape) - SHAPE_RATE * shape - 0.5 * intercept * intercept;
      for (let j = 0; j < size; j++) {
        coefficients[j] = point[getModeIndex(j, baselineOffset, coefficientOffset)];
        value += coefficients[j] * eventSums[rows[j]];
      }
      subset.combineRows();
      value -= subset.exponentiate();
    }
    return value;
  }

  /**
   * Sets `step`, overwrites `curvature` with its Cholesky factor, and returns stepᵀ curvature step.
   */
  private computeNewtonStep(): number {
    const { studies, point, step, curvature, first: coefficientOffset, size } = this;
    for (let j = 0; j < size; j++) {
      for (let k = 0; k < j; k++) curvature[j * size + k] = 0;
      const isShape = j < coefficientOffset && j % PARAMETERS_PER_BASELINE_HAZARD === SHAPE;
      const shapeGradient = isShape
        ? studies[j / PARAMETERS_PER_BASELINE_HAZARD].events / point[j]
        : 0;
      step[j] = isShape ? shapeGradient - SHAPE_RATE : -point[j];
      curvature[j * size + j] = isShape ? shapeGradient / point[j] : 1;
    }
    for (
      let baselineOffset = 0;
      baselineOffset < coefficientOffset;
      baselineOffset += PARAMETERS_PER_BASELINE_HAZARD
    ) {
      const { subset, eventSums } = studies[baselineOffset / PARAMETERS_PER_BASELINE_HAZARD];
      subset.computeCrossProducts();
      const { size: subsetSize, rows, products } = subset;
      for (let j = 0; j < subsetSize; j++) {
        const row = getModeIndex(j, baselineOffset, coefficientOffset);
        // Products with the row of ones are Σ w z.
        const expected =
          products[j === SHAPE ? INTERCEPT * subsetSize : j * subsetSize + INTERCEPT];
        step[row] += eventSums[rows[j]] - expected;
        for (let k = 0; k <= j; k++) {
          curvature[row * size + getModeIndex(k, baselineOffset, coefficientOffset)] +=
            products[j * subsetSize + k];
        }
      }
    }
    if (!computeCholesky(curvature, size))
      throw new Error("The Hessian of a Weibull fit is not negative definite.");
    solveLowerTriangular(curvature, size, step);
    let squaredLength = 0;
    for (let j = 0; j < size; j++) squaredLength += step[j] * step[j];
    solveUpperTriangular(curvature, size, step);
    return squaredLength;
  }
}

/**
 * The index in a mode of element `j` of θ, for the study whose baseline starts at `baselineOffset`.
 */
function getModeIndex(j: number, baselineOffset: number, coefficientOffset: number): number {
  return j < PARAMETERS_PER_BASELINE_HAZARD
    ? baselineOffset + j
    : coefficientOffset - PARAMETERS_PER_BASELINE_HAZARD + j;
}
