// Element-wise operations on rows of f32. Widths are in bytes.
import { sumLanes, multiplyAdd } from "./math";

export function scaleColumns(
  out: usize,
  a: usize,
  rows: usize,
  weights: usize,
  width: usize,
): void {
  for (let row: usize = 0; row < rows * width; row += width) {
    for (let k: usize = 0; k < width; k += 16) {
      v128.store(out + row + k, f32x4.mul(v128.load(a + row + k), v128.load(weights + k)));
    }
  }
}

export function addScaledRow(out: usize, a: usize, factor: f32, width: usize): void {
  const factors = f32x4.splat(factor);
  for (let k: usize = 0; k < width; k += 16) {
    v128.store(out + k, f32x4.add(v128.load(out + k), f32x4.mul(factors, v128.load(a + k))));
  }
}

/** Adds to each row of `out` its weight times `row`. */
export function addOuterProduct(
  out: usize,
  rows: usize,
  weights: usize,
  weightStride: usize,
  row: usize,
  width: usize,
): void {
  for (let i: usize = 0; i < rows; i++) {
    addScaledRow(out + i * width, row, load<f32>(weights + i * weightStride), width);
  }
}

export function sumColumnSquares(out: usize, block: usize, rows: usize, width: usize): void {
  for (let row = block; row < block + rows * width; row += width) {
    for (let k: usize = 0; k < width; k += 16) {
      const x = v128.load(row + k);
      v128.store(out + k, multiplyAdd(x, x, v128.load(out + k)));
    }
  }
}

export function centerRows(block: usize, rows: usize, columns: usize, width: usize): void {
  for (let row = block; row < block + rows * width; row += width) {
    let total = f32x4.splat(0);
    for (let k: usize = 0; k < width; k += 16) total = f32x4.add(total, v128.load(row + k));
    const mean = f32x4.splat(f32(sumLanes(total) / f64(columns)));
    for (let k: usize = 0; k < width; k += 16) {
      v128.store(row + k, f32x4.sub(v128.load(row + k), mean));
    }
    for (let k: usize = columns * 4; k < width; k += 4) store<f32>(row + k, 0);
  }
}
