// Coordinate descent on a weighted least-squares problem with an elastic-net penalty. Rows are f32,
// padded with zeros to 32 bytes; widths are in bytes.
import { multiplyAdd, sumLanes } from "./math";
import { addScaledRow } from "./rows";

/**
 * Updates each of the `count` f64 `coefficients` once. `rows` lists their i32 row indices in `block`.
 * Sets `change` to the change of the linear predictor, and returns the largest curvature × step².
 */
export function sweepCoordinates(
  block: usize,
  width: usize,
  rows: usize,
  count: usize,
  coefficients: usize,
  residuals: usize,
  weights: usize,
  change: usize,
  l1Penalty: f64,
  l2Penalty: f64,
): f64 {
  memory.fill(change, 0, width);
  let maxDecrease: f64 = 0;
  // Each step is added to `change` in the pass that computes the next row's derivatives.
  let previousRow = block;
  let step: f64 = 0;
  for (let j: usize = 0; j < count; j++) {
    const row = block + load<usize>(rows + 4 * j) * width;
    const steps = f32x4.splat(f32(step));
    let g0 = f32x4.splat(0), g1 = g0, h0 = g0, h1 = g0; // prettier-ignore
    let k: usize = 0;
    do {
      const d0 = multiplyAdd(steps, v128.load(previousRow + k), v128.load(change + k));
      const d1 = multiplyAdd(steps, v128.load(previousRow + k, 16), v128.load(change + k, 16));
      v128.store(change + k, d0);
      v128.store(change + k, d1, 16);
      const x0 = v128.load(row + k);
      const x1 = v128.load(row + k, 16);
      const w0 = v128.load(weights + k);
      const w1 = v128.load(weights + k, 16);
      g0 = multiplyAdd(x0, f32x4.sub(v128.load(residuals + k), f32x4.mul(w0, d0)), g0);
      g1 = multiplyAdd(x1, f32x4.sub(v128.load(residuals + k, 16), f32x4.mul(w1, d1)), g1);
      h0 = multiplyAdd(x0, f32x4.mul(w0, x0), h0);
      h1 = multiplyAdd(x1, f32x4.mul(w1, x1), h1);
      k += 32;
    } while (k < width);
    const curvature = sumLanes(f32x4.add(h0, h1));
    const coefficient = load<f64>(coefficients + 8 * j);
    const target = sumLanes(f32x4.add(g0, g1)) + curvature * coefficient;
    const excess = abs(target) - l1Penalty;
    const denominator = curvature + l2Penalty;
    const updated = excess > 0 && denominator > 0 ? copysign(excess, target) / denominator : 0;
    store<f64>(coefficients + 8 * j, updated);
    step = updated - coefficient;
    previousRow = row;
    maxDecrease = max(maxDecrease, denominator * step * step);
  }
  addScaledRow(change, previousRow, f32(step), width);
  return maxDecrease;
}
