import { computeProduct, CoordinateDescent, type MatrixBlock } from "@metafactor/kernels";
import { AndersonAccelerator } from "./anderson";
import type { LossFunction } from "./likelihood";

const MAX_SWEEP_COUNT = 10_000;
const MAX_STEP_HALVINGS = 30;

/** Minimise loss + `l1Penalty` Σ |coefficient| + ½ `l2Penalty` Σ coefficient² over `workingSet`. */
export interface Subproblem {
  computeLoss: LossFunction;
  l1Penalty: number;
  l2Penalty: number;
  /** Row indices, in the order of their updates. Every other coefficient must be zero. */
  workingSet: number[];
  /** The iteration ends when no coordinate's curvature × step² exceeds this. */
  tolerance: number;
}

export interface Solution {
  /** One for each row of the block. */
  coefficients: Float64Array;
  /** The linear predictor of each column of the block. */
  predictors: Float64Array;
  /** The derivative of the log likelihood with respect to `predictors`. */
  residuals: Float32Array;
  /** The negative log likelihood, without the penalty. */
  loss: number;
}

/**
 * Updates `solution` from the initial value in its `coefficients`. Each iteration is one sweep of
 * coordinate descent on a quadratic approximation of the loss, followed by Anderson extrapolation.
 * The objective never increases.
 */
export function solveSubproblem(block: MatrixBlock, problem: Subproblem, solution: Solution): void {
  const { arena, columns } = block;
  const { computeLoss, l1Penalty, l2Penalty, workingSet, tolerance } = problem;
  const size = workingSet.length;
  arena.withScope(() => {
    const descent = new CoordinateDescent(block);
    descent.rows.set(workingSet);
    // The predictors are linear in the coefficients, so one vector holds and extrapolates both.
    const createState = () => {
      const storage = arena.allocateBlock64(1, size + columns);
      const values = storage.getRow(0);
      const [coefficients, predictors] = [values.subarray(0, size), values.subarray(size)];
      return { storage, values, coefficients, predictors };
    };
    const [current, swept, extrapolated] = [createState(), createState(), createState()];
    const accelerator = new AndersonAccelerator(arena, size + columns, size);
    let objective = Infinity;

    /** Sets the derivatives in `descent`, and moves to `state` unless that increases the objective. */
    const tryState = ({ values, coefficients, predictors }: typeof current) => {
      const loss = computeLoss(predictors, descent);
      const candidate = loss + computePenalty(coefficients, l1Penalty, l2Penalty);
      if (!(candidate <= objective)) return false;
      [objective, solution.loss] = [candidate, loss];
      current.values.set(values);
      solution.residuals.set(descent.residuals);
      return true;
    };
    const tryExtrapolation = () => {
      if (!accelerator.extrapolateState(extrapolated.storage)) return false;
      // The objective is smooth only within the orthant of the last sweep.
      const { coefficients, predictors } = extrapolated;
      for (let j = 0; j < size; j++) {
        const value = coefficients[j];
        if (value === 0 || value * swept.coefficients[j] > 0) continue;
        addRow(predictors, block.getRow(workingSet[j]), -value);
        coefficients[j] = 0;
      }
      if (tryState(extrapolated)) return true;
      accelerator.clearHistory();
      return false;
    };
    const searchLine = () => {
      for (let halving = 0; halving < MAX_STEP_HALVINGS; halving++) {
        if (tryState(swept)) return true;
        accelerator.clearHistory();
        swept.values.forEach((value, i) => (swept.values[i] = (value + current.values[i]) / 2));
      }
      return false;
    };

    workingSet.forEach((row, j) => (current.coefficients[j] = solution.coefficients[row]));
    computePredictors(current.predictors, block, solution.coefficients);
    tryState(current);
    for (let sweep = 0; sweep < MAX_SWEEP_COUNT; sweep++) {
      swept.values.set(current.values);
      const hasConverged = descent.sweep(swept.coefficients, l1Penalty, l2Penalty) <= tolerance;
      addRow(swept.predictors, descent.change, 1);
      accelerator.recordStep(current.values, swept.values);
      if (hasConverged) {
        tryState(swept);
        break;
      }
      if (!tryExtrapolation() && !searchLine()) break;
    }
    workingSet.forEach((row, j) => (solution.coefficients[row] = current.coefficients[j]));
    solution.predictors.set(current.predictors);
  });
}

function computePenalty(coefficients: Float64Array, l1Penalty: number, l2Penalty: number): number {
  let total = 0;
  for (let j = 0; j < coefficients.length; j++) {
    const magnitude = Math.abs(coefficients[j]);
    total += magnitude * (l1Penalty + 0.5 * l2Penalty * magnitude);
  }
  return total;
}

/** `addScaledVector` for one pair of array types, which V8 compiles to a faster loop. */
function addRow(target: Float64Array, row: Float32Array, factor: number): void {
  for (let i = 0; i < target.length; i++) target[i] += factor * row[i];
}

function computePredictors(out: Float64Array, block: MatrixBlock, coefficients: Float64Array) {
  const { arena, rows, columns } = block;
  const product = arena.allocateBlock32(1, columns);
  computeProduct(product, arena.allocateBlock32(1, rows).write(coefficients), block);
  product.read(out);
}
