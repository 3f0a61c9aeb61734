// SIMD functions on four f32 lanes, accurate to a few ulps.

/** Constants are loaded from memory: V8 would otherwise rebuild each in a register at every use. */
// @inline
export function loadConstant(table: usize, index: usize): v128 {
  return v128.load_splat<f32>(table + 4 * index);
}

// @inline
export function multiplyAdd(a: v128, b: v128, c: v128): v128 {
  return f32x4.add(f32x4.mul(a, b), c);
}

// @inline
export function sumLanes(x: v128): f64 {
  return (
    f64(f32x4.extract_lane(x, 0)) +
    f64(f32x4.extract_lane(x, 1)) +
    f64(f32x4.extract_lane(x, 2)) +
    f64(f32x4.extract_lane(x, 3))
  );
}

const COMMON = memory.data<f32>([1, 0.5]);

// @inline
export function loadOnes(): v128 {
  return loadConstant(COMMON, 0);
}

// @inline
export function loadHalves(): v128 {
  return loadConstant(COMMON, 1);
}

// Adding 1.5 × 2²³ + 127 rounds to an integer and leaves its biased exponent in the low bits.
const EXP = memory.data<f32>([-60, 1.442695041, 12583039, 0.693359375, -2.1219444e-4]);
const EXP_SERIES = memory.data<f32>([1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6]);

/** eˣ for x ≤ 88. x is clamped below at −60, so that later products are not subnormal. */
// @inline
export function computeExp(value: v128): v128 {
  const x = f32x4.pmax(value, loadConstant(EXP, 0));
  const biased = multiplyAdd(x, loadConstant(EXP, 1), loadConstant(EXP, 2));
  const n = f32x4.sub(biased, loadConstant(EXP, 2));
  const coarse = f32x4.sub(x, f32x4.mul(n, loadConstant(EXP, 3)));
  const r = f32x4.sub(coarse, f32x4.mul(n, loadConstant(EXP, 4)));
  const square = f32x4.mul(r, r);
  let high = multiplyAdd(loadConstant(EXP_SERIES, 1), r, loadConstant(EXP_SERIES, 2));
  high = multiplyAdd(loadConstant(EXP_SERIES, 0), square, high);
  high = multiplyAdd(high, square, multiplyAdd(loadConstant(EXP_SERIES, 3), r, loadHalves()));
  return f32x4.mul(multiplyAdd(high, square, f32x4.add(r, loadOnes())), i32x4.shl(biased, 23));
}

const LOG = memory.data<f32>([0.70710678, 0.693147181, 2.0 / 7, 2.0 / 5, 2.0 / 3]);

/** log x for normal, positive x: the series of 2 atanh s, on a mantissa between √½ and √2. */
// @inline
export function computeLog(x: v128): v128 {
  const exponent = i32x4.shr_s(i32x4.sub(x, loadConstant(LOG, 0)), 23);
  const mantissa = i32x4.sub(x, i32x4.shl(exponent, 23));
  const s = f32x4.div(f32x4.sub(mantissa, loadOnes()), f32x4.add(mantissa, loadOnes()));
  const square = f32x4.mul(s, s);
  let series = multiplyAdd(loadConstant(LOG, 2), square, loadConstant(LOG, 3));
  series = multiplyAdd(series, square, loadConstant(LOG, 4));
  series = multiplyAdd(series, f32x4.mul(square, s), f32x4.add(s, s));
  return multiplyAdd(f32x4.convert_i32x4_s(exponent), loadConstant(LOG, 1), series);
}
