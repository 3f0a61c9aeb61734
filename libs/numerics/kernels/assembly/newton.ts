// The sums over samples in a Newton step, in f64. `rows` lists the i32 indices of the rows of
// `block` that a model uses. Rows are padded with zeros to 32 bytes; widths are in bytes.
import { addProduct, computeExp, sumLanes } from "./math64";

// @inline
function getRowAddress(block: usize, width: usize, rows: usize, index: usize): usize {
  return block + load<usize>(rows + 4 * index) * width;
}

/** out = Σ coefficient × row, eight samples at a time. */
export function combineRows64(
  out: usize,
  block: usize,
  width: usize,
  rows: usize,
  count: usize,
  coefficients: usize,
): void {
  // The last chunk overlaps the previous one. In a row of 32 bytes, its two halves coincide.
  const half = min<usize>(32, width - 32);
  for (let start: usize = 0; start < width; start += 64) {
    const k = min(start, width - 32 - half);
    let s0 = f64x2.splat(0), s1 = s0, s2 = s0, s3 = s0; // prettier-ignore
    for (let j: usize = 0; j < count; j++) {
      const source = getRowAddress(block, width, rows, j) + k;
      const coefficient = v128.load64_splat(coefficients + 8 * j);
      s0 = addProduct(s0, coefficient, v128.load(source));
      s1 = addProduct(s1, coefficient, v128.load(source, 16));
      s2 = addProduct(s2, coefficient, v128.load(source + half));
      s3 = addProduct(s3, coefficient, v128.load(source + half, 16));
    }
    v128.store(out + k, s0);
    v128.store(out + k, s1, 16);
    v128.store(out + k + half, s2);
    v128.store(out + k + half, s3, 16);
  }
}

/** Overwrites `count` values with their exponentials, and returns the sum of the results. */
export function exponentiateValues64(values: usize, count: usize): f64 {
  const end = values + 8 * count;
  let total = f64x2.splat(0);
  let address = values;
  for (; address + 8 < end; address += 16) {
    const pair = computeExp(v128.load(address));
    v128.store(address, pair);
    total = f64x2.add(total, pair);
  }
  if (address == end) return sumLanes(total);
  const last = f64x2.extract_lane(computeExp(v128.load64_splat(address)), 0);
  store<f64>(address, last);
  return sumLanes(total) + last;
}

/** The lower triangle of out = Σ weight × z zᵀ over samples, two rows against four at a time. */
export function computeWeightedCrossProducts64(
  out: usize,
  block: usize,
  width: usize,
  rows: usize,
  count: usize,
  weights: usize,
): void {
  for (let end = isize(count); end > 0; end -= 2) {
    const i1 = usize(end - 1);
    const i0 = usize(max(end - 2, 0));
    const a0 = getRowAddress(block, width, rows, i0);
    const a1 = getRowAddress(block, width, rows, i1);
    for (let j: usize = 0; j <= i1; j += 4) {
      const j1 = min(j + 1, i1), j2 = min(j + 2, i1), j3 = min(j + 3, i1); // prettier-ignore
      const b0 = getRowAddress(block, width, rows, j);
      const b1 = getRowAddress(block, width, rows, j1);
      const b2 = getRowAddress(block, width, rows, j2);
      const b3 = getRowAddress(block, width, rows, j3);
      let s0 = f64x2.splat(0), s1 = s0, s2 = s0, s3 = s0, t0 = s0, t1 = s0, t2 = s0, t3 = s0; // prettier-ignore
      let k: usize = 0;
      do {
        const weight = v128.load(weights + k);
        const x = f64x2.mul(weight, v128.load(a0 + k));
        const y = f64x2.mul(weight, v128.load(a1 + k));
        let z = v128.load(b0 + k);
        s0 = addProduct(s0, x, z);
        t0 = addProduct(t0, y, z);
        z = v128.load(b1 + k);
        s1 = addProduct(s1, x, z);
        t1 = addProduct(t1, y, z);
        z = v128.load(b2 + k);
        s2 = addProduct(s2, x, z);
        t2 = addProduct(t2, y, z);
        z = v128.load(b3 + k);
        s3 = addProduct(s3, x, z);
        t3 = addProduct(t3, y, z);
        k += 16;
      } while (k < width);
      const upper = out + 8 * i0 * count;
      const lower = out + 8 * i1 * count;
      store<f64>(upper + 8 * j, sumLanes(s0));
      store<f64>(upper + 8 * j1, sumLanes(s1));
      store<f64>(upper + 8 * j2, sumLanes(s2));
      store<f64>(upper + 8 * j3, sumLanes(s3));
      store<f64>(lower + 8 * j, sumLanes(t0));
      store<f64>(lower + 8 * j1, sumLanes(t1));
      store<f64>(lower + 8 * j2, sumLanes(t2));
      store<f64>(lower + 8 * j3, sumLanes(t3));
    }
  }
}
