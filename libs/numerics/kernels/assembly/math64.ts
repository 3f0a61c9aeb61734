// SIMD functions on two f64 lanes.

const LOG2_E: f64 = 1.4426950408889634;
const LN_2_HIGH: f64 = 0.6931471803691238;
const LN_2_LOW: f64 = 1.9082149292705877e-10;
/** 1.5 × 2⁵² + 1023: adding it leaves the nearest integer, as a biased exponent, in the low bits. */
const ROUNDING_OFFSET: f64 = 6755399441056767.0;

// @inline
export function addProduct(total: v128, a: v128, b: v128): v128 {
  return f64x2.add(total, f64x2.mul(a, b));
}

// @inline
export function sumLanes(pair: v128): f64 {
  return f64x2.extract_lane(pair, 0) + f64x2.extract_lane(pair, 1);
}

// @inline
export function evaluateLine(x: v128, intercept: f64, slope: f64): v128 {
  return addProduct(f64x2.splat(intercept), x, f64x2.splat(slope));
}

/** eˣ = 2ᵏ eʳ with |r| ≤ ½ log 2, and eʳ from its series. Arguments are clamped to ±708. */
// @inline
export function computeExp(argument: v128): v128 {
  const x = f64x2.pmin(f64x2.pmax(argument, f64x2.splat(-708)), f64x2.splat(708));
  const rounded = evaluateLine(x, ROUNDING_OFFSET, LOG2_E);
  const k = f64x2.sub(rounded, f64x2.splat(ROUNDING_OFFSET));
  const r = addProduct(addProduct(x, k, f64x2.splat(-LN_2_HIGH)), k, f64x2.splat(-LN_2_LOW));
  const r2 = f64x2.mul(r, r);
  const r4 = f64x2.mul(r2, r2);
  const low = addProduct(evaluateLine(r, 1, 1), r2, evaluateLine(r, 1.0 / 2, 1.0 / 6));
  const middle = addProduct(
    evaluateLine(r, 1.0 / 24, 1.0 / 120),
    r2,
    evaluateLine(r, 1.0 / 720, 1.0 / 5040),
  );
  const high = addProduct(
    evaluateLine(r, 1.0 / 40320, 1.0 / 362880),
    r2,
    evaluateLine(r, 1.0 / 3628800, 1.0 / 39916800),
  );
  return f64x2.mul(addProduct(low, r4, addProduct(middle, r4, high)), i64x2.shl(rounded, 52));
}
