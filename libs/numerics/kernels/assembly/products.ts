// Matrix products. Rows are padded with zeros to whole vectors; widths and strides are in bytes.

/** The size of a tile of rows of `a`, chosen to fit in the L2 cache. */
const TILE_BYTES: usize = 1 << 17;

// @inline
function addProduct<T>(total: v128, a: v128, b: v128): v128 {
  return v128.add<T>(total, v128.mul<T>(a, b));
}

// @inline
function storeSums<T>(destination: usize, a: v128, b: v128, c: v128, d: v128): void {
  if (sizeof<T>() == 4) {
    const ab = f32x4.add(f32x4.shuffle(a, b, 0, 4, 1, 5), f32x4.shuffle(a, b, 2, 6, 3, 7));
    const cd = f32x4.add(f32x4.shuffle(c, d, 0, 4, 1, 5), f32x4.shuffle(c, d, 2, 6, 3, 7));
    v128.store(destination, f32x4.add(f64x2.shuffle(ab, cd, 0, 2), f64x2.shuffle(ab, cd, 1, 3)));
  } else {
    v128.store(destination, f64x2.add(f64x2.shuffle(a, b, 0, 2), f64x2.shuffle(a, b, 1, 3)));
    v128.store(destination, f64x2.add(f64x2.shuffle(c, d, 0, 2), f64x2.shuffle(c, d, 1, 3)), 16);
  }
}

/** out = a bᵀ, two rows of `a` against four of `b` at a time. If `symmetric`, half is computed and mirrored. */
function crossProduct<T>(
  out: usize,
  outStride: usize,
  a: usize,
  aRows: usize,
  b: usize,
  bRows: usize,
  width: usize,
  symmetric: bool,
): void {
  const tile = max<usize>(2, (TILE_BYTES / width) & ~1);
  for (let first: usize = 0; first < aRows; first += tile) {
    const end = min(first + tile, aRows);
    for (let j: usize = 0; j < bRows; j += 4) {
      const b0 = b + j * width;
      const b1 = b + min(j + 1, bRows - 1) * width;
      const b2 = b + min(j + 2, bRows - 1) * width;
      const b3 = b + min(j + 3, bRows - 1) * width;
      for (let i = symmetric ? max(first, j) : first; i < end; i += 2) {
        const next = min(i + 1, aRows - 1);
        const a0 = a + i * width;
        const a1 = a + next * width;
        let s0 = i32x4.splat(0), s1 = s0, s2 = s0, s3 = s0, t0 = s0, t1 = s0, t2 = s0, t3 = s0; // prettier-ignore
        let k: usize = 0;
        do {
          const x = v128.load(a0 + k);
          const y = v128.load(a1 + k);
          let z = v128.load(b0 + k);
          s0 = addProduct<T>(s0, x, z);
          t0 = addProduct<T>(t0, y, z);
          z = v128.load(b1 + k);
          s1 = addProduct<T>(s1, x, z);
          t1 = addProduct<T>(t1, y, z);
          z = v128.load(b2 + k);
          s2 = addProduct<T>(s2, x, z);
          t2 = addProduct<T>(t2, y, z);
          z = v128.load(b3 + k);
          s3 = addProduct<T>(s3, x, z);
          t3 = addProduct<T>(t3, y, z);
          k += 16;
        } while (k < width);
        storeSums<T>(out + i * outStride + j * sizeof<T>(), s0, s1, s2, s3);
        storeSums<T>(out + next * outStride + j * sizeof<T>(), t0, t1, t2, t3);
      }
    }
  }
  for (let i: usize = 0; i < aRows; i++) {
    for (let j = bRows; j & 3; j++) store<T>(out + i * outStride + j * sizeof<T>(), 0);
    for (let j = i + 1; symmetric && j < bRows; j++) {
      store<T>(
        out + i * outStride + j * sizeof<T>(),
        load<T>(out + j * outStride + i * sizeof<T>()),
      );
    }
  }
}

/**
 * out = weights b, over the first `width` bytes of each row of `b`, skipping zero weights.
 * `list` is scratch memory of 16 × (`bRows` + 1) bytes.
 */
function product<T>(
  out: usize,
  weights: usize,
  weightRows: usize,
  weightStride: usize,
  b: usize,
  bRows: usize,
  bStride: usize,
  width: usize,
  list: usize,
): void {
  for (let i: usize = 0; i < weightRows; i++) {
    let end = list;
    for (let j: usize = 0; j < bRows; j++) {
      const weight = load<T>(weights + i * weightStride + j * sizeof<T>());
      store<usize>(end, b + j * bStride);
      store<T>(end, weight, 8);
      end += usize(weight != 0) << 4;
    }
    const destination = out + i * width;
    for (let start: usize = 0; width >= 128 && start < width; start += 128) {
      const k = min(start, width - 128); // The last chunk overlaps the previous one.
      let s0 = i32x4.splat(0), s1 = s0, s2 = s0, s3 = s0, s4 = s0, s5 = s0, s6 = s0, s7 = s0; // prettier-ignore
      for (let entry = list; entry < end; entry += 16) {
        const source = load<usize>(entry) + k;
        const weight = v128.load_splat<T>(entry, 8);
        s0 = addProduct<T>(s0, weight, v128.load(source));
        s1 = addProduct<T>(s1, weight, v128.load(source, 16));
        s2 = addProduct<T>(s2, weight, v128.load(source, 32));
        s3 = addProduct<T>(s3, weight, v128.load(source, 48));
        s4 = addProduct<T>(s4, weight, v128.load(source, 64));
        s5 = addProduct<T>(s5, weight, v128.load(source, 80));
        s6 = addProduct<T>(s6, weight, v128.load(source, 96));
        s7 = addProduct<T>(s7, weight, v128.load(source, 112));
      }
      v128.store(destination + k, s0);
      v128.store(destination + k, s1, 16);
      v128.store(destination + k, s2, 32);
      v128.store(destination + k, s3, 48);
      v128.store(destination + k, s4, 64);
      v128.store(destination + k, s5, 80);
      v128.store(destination + k, s6, 96);
      v128.store(destination + k, s7, 112);
    }
    for (let k: usize = 0; width < 128 && k < width; k += 16) {
      let total = i32x4.splat(0);
      for (let entry = list; entry < end; entry += 16) {
        total = addProduct<T>(
          total,
          v128.load_splat<T>(entry, 8),
          v128.load(load<usize>(entry) + k),
        );
      }
      v128.store(destination + k, total);
    }
  }
}

export function computeCrossProduct32(
  out: usize,
  outStride: usize,
  a: usize,
  aRows: usize,
  b: usize,
  bRows: usize,
  width: usize,
  symmetric: bool,
): void {
  crossProduct<f32>(out, outStride, a, aRows, b, bRows, width, symmetric);
}

export function computeCrossProduct64(
  out: usize,
  outStride: usize,
  a: usize,
  aRows: usize,
  b: usize,
  bRows: usize,
  width: usize,
  symmetric: bool,
): void {
  crossProduct<f64>(out, outStride, a, aRows, b, bRows, width, symmetric);
}

export function computeProduct32(
  out: usize,
  weights: usize,
  weightRows: usize,
  weightStride: usize,
  b: usize,
  bRows: usize,
  bStride: usize,
  width: usize,
  list: usize,
): void {
  product<f32>(out, weights, weightRows, weightStride, b, bRows, bStride, width, list);
}

export function computeProduct64(
  out: usize,
  weights: usize,
  weightRows: usize,
  weightStride: usize,
  b: usize,
  bRows: usize,
  bStride: usize,
  width: usize,
  list: usize,
): void {
  product<f64>(out, weights, weightRows, weightStride, b, bRows, bStride, width, list);
}
