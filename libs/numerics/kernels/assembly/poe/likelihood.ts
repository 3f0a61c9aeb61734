// One gene's likelihood with its classes integrated out. A value with z = (x − α − μ) / σ has density
// π⁰ (exp(−z²/2) + level) / (σ√2π), where the level is its side's height × σ√2π, or 0 beyond κ.
import { computeExp, loadHalves, computeLog, multiplyAdd, loadOnes } from "../math";
import {
  UNBOUNDED_LIKELIHOOD_OFFSET,
  COUNT_OFFSET,
  EXTREME_VALUE_OFFSET,
  FIRST_MOMENT_OFFSET,
  LIMIT_OFFSET,
  LOG_DENSITY_RATIO_OFFSET,
  LOG_SIGMA_OFFSET,
  MEAN_OFFSET,
  CLASS_COUNT_OFFSET,
  LIMIT_CORRECTION_OFFSET,
  SECOND_MOMENT_OFFSET,
  BEYOND_LIMIT_COUNT_OFFSET,
} from "./layout";
import {
  addVectors,
  subtractSampleEffect,
  splatScalar,
  divideVectors,
  effectsPointer,
  unlabeledSampleCount,
  loadField,
  multiplyVectors,
  materializeVector,
  storeField,
  totalSampleCount,
  scratchPointer,
  subtractVectors,
  applySideSign,
} from "./study";
import { GAUSSIAN_SCALE, getExponent, fillGaussians, removeExponent } from "./gaussian";

/** The uniform class's level. It is clamped so that a product of four densities fits in an f32. */
// @inline
export function computeUniformDensity(point: usize, side: usize): v128 {
  const level = computeExp(
    addVectors(
      addVectors(
        loadField(point, LOG_DENSITY_RATIO_OFFSET, side),
        loadField(point, LOG_SIGMA_OFFSET),
      ),
      splatScalar(0.9189385),
    ),
  );
  return materializeVector(f32x4.pmin(f32x4.pmax(level, splatScalar(1e-9)), splatScalar(1e9)));
}

// @inline
export function computeInverseSigma(point: usize): v128 {
  return materializeVector(computeExp(f32x4.neg(loadField(point, LOG_SIGMA_OFFSET))));
}

/** Computes the `UNBOUNDED_LIKELIHOOD_OFFSET` field and the expected sums of `point`. */
export function computeUnboundedLikelihood(x: usize, point: usize): void {
  fillGaussians(
    x,
    effectsPointer,
    loadField(point, MEAN_OFFSET),
    multiplyVectors(computeInverseSigma(point), splatScalar(GAUSSIAN_SCALE)),
    scratchPointer,
  );
  const lowerLevel = computeUniformDensity(point, 1);
  const levelXor = v128.xor(lowerLevel, computeUniformDensity(point, 0));
  const zero = splatScalar(0);
  const end = scratchPointer + 32 * unlabeledSampleCount;
  let product = loadOnes(), exponents = zero; // prettier-ignore
  let count = zero, firstMoment = zero, secondMoment = zero, upperCount = zero; // prettier-ignore
  for (let address = scratchPointer; address < end;) {
    const stop = min(address + 128, end);
    do {
      const t = v128.load(address);
      const middle = v128.load(address, 16);
      const above = f32x4.gt(t, zero);
      const level = v128.xor(lowerLevel, v128.and(above, levelXor));
      const density = addVectors(middle, level);
      const fraction = divideVectors(middle, density);
      product = multiplyVectors(product, density);
      count = addVectors(count, fraction);
      firstMoment = addVectors(firstMoment, multiplyVectors(fraction, t));
      secondMoment = multiplyAdd(multiplyVectors(fraction, t), t, secondMoment);
      upperCount = addVectors(upperCount, v128.and(above, subtractVectors(loadOnes(), fraction)));
      address += 32;
    } while (address < stop);
    const exponent = getExponent(product);
    exponents = i32x4.add(exponents, exponent);
    product = removeExponent(product, exponent);
  }
  let log2Scale = f32x4.convert_i32x4_s(exponents);
  for (let i = unlabeledSampleCount; i < totalSampleCount; i++) {
    const t = loadField(scratchPointer, 0, 2 * i);
    count = addVectors(count, loadOnes());
    firstMoment = addVectors(firstMoment, t);
    secondMoment = multiplyAdd(t, t, secondMoment);
    log2Scale = subtractVectors(log2Scale, multiplyVectors(t, t));
  }
  const logProduct = multiplyAdd(log2Scale, splatScalar(f32(Math.LN2)), computeLog(product));
  storeField(
    point,
    UNBOUNDED_LIKELIHOOD_OFFSET,
    0,
    subtractVectors(
      logProduct,
      multiplyVectors(splatScalar(f32(totalSampleCount)), loadField(point, LOG_SIGMA_OFFSET)),
    ),
  );
  storeField(point, COUNT_OFFSET, 0, count);
  storeField(
    point,
    FIRST_MOMENT_OFFSET,
    0,
    multiplyVectors(firstMoment, splatScalar(1 / GAUSSIAN_SCALE)),
  );
  storeField(
    point,
    SECOND_MOMENT_OFFSET,
    0,
    multiplyVectors(secondMoment, splatScalar(1 / (GAUSSIAN_SCALE * GAUSSIAN_SCALE))),
  );
  storeField(point, CLASS_COUNT_OFFSET, 0, upperCount);
  storeField(
    point,
    CLASS_COUNT_OFFSET,
    1,
    subtractVectors(subtractVectors(splatScalar(f32(totalSampleCount)), count), upperCount),
  );
}

/** The log of the middle class's fraction of the mixture density at `z`. */
// @inline
export function computeLogMiddleFraction(z: v128, level: v128): v128 {
  const logMiddle = f32x4.neg(multiplyVectors(multiplyVectors(z, z), loadHalves()));
  return subtractVectors(logMiddle, computeLog(addVectors(computeExp(logMiddle), level)));
}

/** The distance from the mean of `point` to the extreme value on `side`. */
// @inline
export function computeExtremeDistance(record: usize, point: usize, side: usize): v128 {
  return subtractVectors(
    loadField(record, EXTREME_VALUE_OFFSET, side),
    applySideSign(side, loadField(point, MEAN_OFFSET)),
  );
}

/** Computes the `LIMIT_CORRECTION_OFFSET` and `BEYOND_LIMIT_COUNT_OFFSET` fields of `point` for `side`. */
export function computeLimitCorrection(x: usize, record: usize, point: usize, side: usize): void {
  const limit = loadField(point, LIMIT_OFFSET, side);
  let penalty = splatScalar(0), outsideCount = penalty; // prettier-ignore
  if (v128.any_true(f32x4.gt(computeExtremeDistance(record, point, side), limit))) {
    const mean = loadField(point, MEAN_OFFSET);
    const inverse = computeInverseSigma(point);
    const level = computeUniformDensity(point, side);
    const sign = materializeVector(applySideSign(side, loadOnes()));
    const alpha = effectsPointer, end = unlabeledSampleCount; // prettier-ignore
    for (let i: usize = 0; i < end; i++) {
      const residual = multiplyVectors(
        subtractVectors(subtractSampleEffect(x, alpha, i), mean),
        sign,
      );
      const beyond = f32x4.gt(residual, limit);
      if (!v128.any_true(beyond)) continue;
      const logFraction = v128.and(
        beyond,
        computeLogMiddleFraction(multiplyVectors(residual, inverse), level),
      );
      penalty = addVectors(penalty, logFraction);
      outsideCount = addVectors(outsideCount, subtractVectors(loadOnes(), computeExp(logFraction)));
    }
  }
  storeField(point, LIMIT_CORRECTION_OFFSET, side, penalty);
  storeField(point, BEYOND_LIMIT_COUNT_OFFSET, side, outsideCount);
}
