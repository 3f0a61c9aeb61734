// The Gaussian function and overflow-safe products, which dominate the POE kernels' run time.
import { loadConstant, multiplyAdd, loadOnes } from "../math";
import {
  subtractSampleEffect,
  multiplyVectors,
  materializeVector,
  totalSampleCount,
  subtractVectors,
} from "./study";

/** √(log₂e / 2): with t = `GAUSSIAN_SCALE` × z, exp(−z²/2) is 2^−t². */
export const GAUSSIAN_SCALE: f32 = 0.8493218;
// Subtracting from 1.5 × 2²³ + 127 rounds to an integer and leaves its biased exponent in the low bits.
const GAUSSIAN_CONSTANTS = memory.data<f32>([
  60, 12583039, 0.05517167, 0.24261112, 0.69326099, 0.99992807,
]);

/** 2^−square to four digits, and at least 2⁻⁶⁰. It is evaluated repeatedly for every data value. */
// @inline
function evaluateGaussian(square: v128): v128 {
  const x = f32x4.pmin(square, loadConstant(GAUSSIAN_CONSTANTS, 0));
  const roundingOffset = loadConstant(GAUSSIAN_CONSTANTS, 1);
  const biased = subtractVectors(roundingOffset, x);
  const fraction = subtractVectors(subtractVectors(roundingOffset, biased), x);
  const high = multiplyAdd(
    loadConstant(GAUSSIAN_CONSTANTS, 2),
    fraction,
    loadConstant(GAUSSIAN_CONSTANTS, 3),
  );
  const low = multiplyAdd(
    loadConstant(GAUSSIAN_CONSTANTS, 4),
    fraction,
    loadConstant(GAUSSIAN_CONSTANTS, 5),
  );
  return multiplyVectors(
    multiplyAdd(high, multiplyVectors(fraction, fraction), low),
    i32x4.shl(biased, 23),
  );
}

/** Writes t and 2^−t² for each sample. A separate loop lets the processor pipeline more samples. */
// @inline
export function fillGaussians(x: usize, alpha: usize, mean: v128, unit: v128, out: usize): void {
  const scale = materializeVector(unit);
  const end = out + 32 * totalSampleCount;
  for (; out < end; out += 32, x += 16, alpha += 4) {
    const t = multiplyVectors(subtractVectors(subtractSampleEffect(x, alpha, 0), mean), scale);
    v128.store(out, t);
    v128.store(out, evaluateGaussian(multiplyVectors(t, t)), 16);
  }
}

/**
 * The binary exponent. Long products keep a mantissa and an exponent sum, to need one logarithm.
 */
// @inline
export function getExponent(x: v128): v128 {
  return i32x4.shr_s(i32x4.sub(x, loadOnes()), 23);
}

// @inline
export function removeExponent(x: v128, exponent: v128): v128 {
  return i32x4.sub(x, i32x4.shl(exponent, 23));
}
