// Screens pairs of rows with missing values for candidate nearest neighbors.

/**
 * Lists the pairs (i, j) of two tiles whose lower bound on the mean squared difference is within
 * either row's search radius, as 8 bytes each: i × 65536 + j, and the bound. Returns the count.
 *
 * `cross` holds a bᵀ with missing values as zeros, and `maskedB` the sum of squares of row j over
 * the columns missing in row i. `maskedA` holds the reverse, at (j, i). All three are `size` ×
 * `size`, a multiple of 4. `a` and `b` point to the rows' sums of squares, which are followed at
 * intervals of `summaryStride` bytes by their observed counts and their search radii.
 */
export function screenPairs(
  out: usize,
  cross: usize,
  maskedB: usize,
  maskedA: usize,
  size: usize,
  a: usize,
  b: usize,
  summaryStride: usize,
): usize {
  const stride = size << 2;
  let cursor = out;
  for (let i: usize = 0; i < size; i += 4) {
    for (let j: usize = 0; j < size; j += 4) {
      const corner = maskedA + j * stride + 4 * i;
      const r0 = v128.load(corner);
      const r1 = v128.load(corner + stride);
      const r2 = v128.load(corner + 2 * stride);
      const r3 = v128.load(corner + 3 * stride);
      const low01 = f32x4.shuffle(r0, r1, 0, 4, 1, 5);
      const low23 = f32x4.shuffle(r2, r3, 0, 4, 1, 5);
      const high01 = f32x4.shuffle(r0, r1, 2, 6, 3, 7);
      const high23 = f32x4.shuffle(r2, r3, 2, 6, 3, 7);
      const c0 = f64x2.shuffle(low01, low23, 0, 2);
      const c1 = f64x2.shuffle(low01, low23, 1, 3);
      const c2 = f64x2.shuffle(high01, high23, 0, 2);
      const c3 = f64x2.shuffle(high01, high23, 1, 3);
      cursor = screenFourPairs(cursor, cross, maskedB, c0, stride, a, b, summaryStride, i, j);
      cursor = screenFourPairs(cursor, cross, maskedB, c1, stride, a, b, summaryStride, i + 1, j);
      cursor = screenFourPairs(cursor, cross, maskedB, c2, stride, a, b, summaryStride, i + 2, j);
      cursor = screenFourPairs(cursor, cross, maskedB, c3, stride, a, b, summaryStride, i + 3, j);
    }
  }
  return (cursor - out) >> 3;
}

const bounds = memory.data(16, 16);

// @inline
function screenFourPairs(
  out: usize,
  cross: usize,
  maskedB: usize,
  maskedA: v128,
  stride: usize,
  a: usize,
  b: usize,
  summaryStride: usize,
  i: usize,
  j: usize,
): usize {
  const offset = i * stride + 4 * j;
  const rowA = a + 4 * i;
  const rowB = b + 4 * j;
  const product = v128.load(cross + offset);
  const squares = f32x4.add(v128.load32_splat(rowA), v128.load(rowB));
  const correction = f32x4.add(
    f32x4.add(product, product),
    f32x4.add(maskedA, v128.load(maskedB + offset)),
  );
  // The smaller observed count is an upper bound on the number of samples observed in both rows.
  const sharedCount = f32x4.pmin(
    v128.load32_splat(rowA + summaryStride),
    v128.load(rowB + summaryStride),
  );
  const bound = f32x4.div(f32x4.sub(squares, correction), sharedCount);
  const radius = f32x4.pmax(
    v128.load32_splat(rowA + 2 * summaryStride),
    v128.load(rowB + 2 * summaryStride),
  );
  let lanes = i32x4.bitmask(f32x4.le(bound, radius));
  let cursor = out;
  if (lanes != 0) v128.store(bounds, bound);
  for (; lanes != 0; lanes &= lanes - 1) {
    const lane = usize(ctz(lanes));
    store<u32>(cursor, u32((i << 16) + j + lane));
    store<f32>(cursor, load<f32>(bounds + 4 * lane), 4);
    cursor += 8;
  }
  return cursor;
}
