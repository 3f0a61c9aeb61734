import { computeExp, sumLanes, multiplyAdd, loadHalves } from "./math";

/** A component whose log weight is this far below the alternative's is negligible in the total. */
const NEGLIGIBLE_LOG_RATIO: f32 = 40;

/**
 * Draws a component with log weight offsetₖ − ½ |point − centerₖ|², or returns −1 for the
 * alternative, with `alternativeLogWeight`. `centers` has a row per dimension. `width` is a
 * multiple of 64 bytes. The distance loop exits early once a partial sum makes a batch of
 * components negligible.
 */
export function drawComponent(
  point: usize,
  pointStride: usize,
  centers: usize,
  centerStride: usize,
  dimensions: usize,
  offsets: usize,
  width: usize,
  alternativeLogWeight: f32,
  uniform: f64,
  weights: usize,
): i32 {
  const threshold = f32x4.splat(alternativeLogWeight - NEGLIGIBLE_LOG_RATIO);
  let maxima = f32x4.splat(alternativeLogWeight);
  let hasCandidate = false;
  for (let k: usize = 0; k < width; k += 64) {
    let s0 = f32x4.splat(0), s1 = s0, s2 = s0, s3 = s0; // prettier-ignore
    let isCandidate = true;
    for (let d: usize = 0; isCandidate && d < dimensions; d++) {
      const x = v128.load_splat<f32>(point + d * pointStride);
      const address = centers + d * centerStride + k;
      s0 = addSquare(s0, f32x4.sub(v128.load(address), x));
      s1 = addSquare(s1, f32x4.sub(v128.load(address, 16), x));
      s2 = addSquare(s2, f32x4.sub(v128.load(address, 32), x));
      s3 = addSquare(s3, f32x4.sub(v128.load(address, 48), x));
      if ((d & 7) != 7 && d + 1 < dimensions) continue;
      const batchMaximum = f32x4.pmax(
        f32x4.pmax(
          storeLogWeight(weights, offsets, k, s0),
          storeLogWeight(weights, offsets, k + 16, s1),
        ),
        f32x4.pmax(
          storeLogWeight(weights, offsets, k + 32, s2),
          storeLogWeight(weights, offsets, k + 48, s3),
        ),
      );
      isCandidate = v128.any_true(f32x4.gt(batchMaximum, threshold));
      if (d + 1 == dimensions) maxima = f32x4.pmax(maxima, batchMaximum);
    }
    hasCandidate = hasCandidate || isCandidate;
  }
  if (!hasCandidate) return -1;
  maxima = f32x4.pmax(maxima, f32x4.shuffle(maxima, maxima, 2, 3, 0, 1));
  maxima = f32x4.pmax(maxima, f32x4.shuffle(maxima, maxima, 1, 0, 3, 2));

  let totals = f32x4.splat(0);
  for (let k: usize = 0; k < width; k += 16) {
    const weight = computeExp(f32x4.sub(v128.load(weights + k), maxima));
    v128.store(weights + k, weight);
    totals = f32x4.add(totals, weight);
  }
  const alternative = f64(
    f32x4.extract_lane(computeExp(f32x4.sub(f32x4.splat(alternativeLogWeight), maxima)), 0),
  );
  let remaining = uniform * (sumLanes(totals) + alternative) - alternative;
  // A remainder due to rounding is assigned to the last component with non-negligible weight.
  let chosen = -1;
  for (let k: usize = 0; k < width && remaining > 0; k += 4) {
    const weight = load<f32>(weights + k);
    if (weight > 1e-17) chosen = i32(k >> 2);
    remaining -= f64(weight);
  }
  return chosen;
}

// @inline
function addSquare(total: v128, x: v128): v128 {
  return multiplyAdd(x, x, total);
}

// @inline
function storeLogWeight(weights: usize, offsets: usize, k: usize, distance: v128): v128 {
  const logWeight = f32x4.sub(v128.load(offsets + k), f32x4.mul(distance, loadHalves()));
  v128.store(weights + k, logWeight);
  return logWeight;
}
