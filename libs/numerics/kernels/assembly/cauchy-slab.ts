// The Cauchy slab of squared scale τ, as a scale mixture: β ~ N(0, 1/φ) with φ ~ Gamma(½, rate τ/2).
import { loadConstant, loadHalves, sumLanes, computeLog, multiplyAdd, loadOnes } from "./math";

const MINUS_TWO = memory.data<f32>([-2]);

/** The number of bytes summed in single precision before adding to the double-precision total. */
const SUM_BYTES: usize = 1024;

/**
 * Draws φ for two terms' coefficients, which are at `first` and `second`. The other parameters are
 * those of `drawPairGivenSlabs`.
 *
 * Given β ≠ 0, φ is exponential with rate (τ + β²) / 2. Given β = 0, φ does not affect the model, so
 * any pseudo-prior leaves the posterior exact. This one replaces β by an estimate b from the data,
 * which gives a gene with a large effect a sufficiently wide slab in every sweep. Prior over pseudo-prior,
 * times the normal density's √φ, is √(2 / πτ) × exp(φb² / 2) × τ / (τ + b²).
 *
 * Rows 3 to 5 of `work` receive the first term's φ, its log odds with the first two factors, and the
 * third factor; rows 6 to 8 the second term's. Rows 9 and 10 hold uniform variates.
 */
export function drawSlabPrecisions(
  first: usize,
  second: usize,
  tableBytes: usize,
  precision: usize,
  work: usize,
  width: usize,
  pair: usize,
): void {
  for (let side: usize = 0; side < 2; side++) {
    const coefficients = side == 0 ? first : second;
    const parameters = pair + 4 * (9 + 4 * side);
    const output = work + 3 * (side + 1) * width;
    const uniforms = work + (9 + side) * width;
    for (let k: usize = 0; k < width; k += 16) {
      const cross1 = f32x4.sub(v128.load(first + tableBytes + k), v128.load(work + k));
      const cross2 = f32x4.sub(v128.load(second + tableBytes + k), v128.load(work + width + k));
      const estimate = multiplyAdd(
        loadConstant(parameters, 0),
        cross1,
        f32x4.mul(loadConstant(parameters, 1), cross2),
      );
      // b² is the squared estimate minus its sampling variance. In padding it is NaN, which pmax
      // drops.
      const samplingVariance = f32x4.div(loadConstant(parameters, 2), v128.load(precision + k));
      const excess = f32x4.sub(f32x4.mul(estimate, estimate), samplingVariance);
      const estimateSquared = f32x4.pmax(f32x4.splat(0), excess);

      const coefficient = v128.load(coefficients + k);
      const isZero = f32x4.eq(coefficient, f32x4.splat(0));
      const square = multiplyAdd(coefficient, coefficient, v128.and(isZero, estimateSquared));
      const scaleSquared = loadConstant(parameters, 3);
      const chiSquared = f32x4.mul(computeLog(v128.load(uniforms + k)), loadConstant(MINUS_TWO, 0));
      const slabPrecision = f32x4.div(chiSquared, f32x4.add(scaleSquared, square));
      const exponent = f32x4.mul(slabPrecision, estimateSquared);
      v128.store(output + k, slabPrecision);
      v128.store(
        output + width + k,
        multiplyAdd(exponent, loadHalves(), loadConstant(pair, 2 + 4 * side)),
      );
      v128.store(
        output + 2 * width + k,
        f32x4.div(scaleSquared, f32x4.add(scaleSquared, estimateSquared)),
      );
    }
  }
}

/**
 * Writes the squares of a row's non-zero values to `squares`, followed by 16 zero bytes, and returns
 * their count.
 */
export function gatherSquares(row: usize, width: usize, squares: usize): usize {
  let end = squares;
  for (let k: usize = 0; k < width; k += 16) {
    const x = v128.load(row + k);
    const mask = i32x4.bitmask(f32x4.ne(x, f32x4.splat(0)));
    const square = f32x4.mul(x, x);
    v128.store32_lane(end, square, 0);
    end += (mask & 1) << 2;
    v128.store32_lane(end, square, 1);
    end += (mask & 2) << 1;
    v128.store32_lane(end, square, 2);
    end += mask & 4;
    v128.store32_lane(end, square, 3);
    end += (mask & 8) >> 1;
  }
  v128.store(end, f32x4.splat(0));
  return (end - squares) >> 2;
}

/** Σ log(1 + `multiplier` × x) over the first `bytes` of `values`, rounded up to whole vectors. */
export function sumLog1p(values: usize, bytes: usize, multiplier: f32): f64 {
  let total: f64 = 0;
  for (let start: usize = 0; start < bytes; start += SUM_BYTES) {
    const end = min(start + SUM_BYTES, bytes);
    let partial = f32x4.splat(0);
    for (let k = start; k < end; k += 16) {
      partial = f32x4.add(
        partial,
        computeLog(multiplyAdd(v128.load(values + k), f32x4.splat(multiplier), loadOnes())),
      );
    }
    total += sumLanes(partial);
  }
  return total;
}
