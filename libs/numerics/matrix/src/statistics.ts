type Numbers = ArrayLike<number>;
export type Vector = Float64Array | Float32Array;

/** 0, 1, …, length − 1. */
export function createRange(length: number): number[] {
  const indices: number[] = [];
  for (let index = 0; index < length; index++) indices.push(index);
  return indices;
}

/** Up to `count` evenly spaced indices in [0, `length`). */
export function createEvenlySpacedIndices(count: number, length: number): number[] {
  const indexCount = Math.min(count, length);
  return createRange(indexCount).map((index) => Math.floor((index * length) / indexCount));
}

/**
 * Keeps loops from becoming megamorphic: V8 is ten times slower after more than four array types.
 */
function asVector(values: Numbers): Vector {
  const isFloatArray = values instanceof Float64Array || values instanceof Float32Array;
  return isFloatArray ? values : new Float64Array(values);
}

/** The elements that are not NaN. Returns `values` itself if none is missing. */
export function dropMissingValues(values: Float64Array): Float64Array {
  if (!values.includes(NaN)) return values;
  const result = new Float64Array(values.length);
  let count = 0;
  for (let j = 0; j < values.length; j++) if (!Number.isNaN(values[j])) result[count++] = values[j];
  return result.subarray(0, count);
}

/** Whether any two elements differ. Rounding can make the variance of equal values non-zero. */
export function hasVariation(numbers: Numbers): boolean {
  const values = asVector(numbers);
  for (let i = 0; i < values.length; i++) if (values[i] !== values[0]) return true;
  return false;
}

export function computeSum(numbers: Numbers): number {
  const values = asVector(numbers);
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}

export function computeDotProduct(first: Numbers, second: Numbers): number {
  const [a, b] = [asVector(first), asVector(second)];
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i] * b[i];
  return total;
}

export function computeMean(values: Numbers): number {
  return computeSum(values) / values.length;
}

/** The sample variance, with divisor n − 1. */
export function computeVariance(numbers: Numbers): number {
  const values = asVector(numbers);
  const center = computeMean(values);
  let total = 0;
  for (let i = 0; i < values.length; i++) total += (values[i] - center) * (values[i] - center);
  return total / (values.length - 1);
}

export function computeStandardDeviation(values: Numbers): number {
  return Math.sqrt(computeVariance(values));
}

/** Interpolates between order statistics, as R does by default. */
export function computeQuantile(values: Numbers, probability: number): number {
  const sorted = new Float64Array(values).sort();
  const position = probability * (sorted.length - 1);
  const below = sorted[Math.floor(position)];
  return position % 1 === 0
    ? below
    : below + (position % 1) * (sorted[Math.ceil(position)] - below);
}

export function computeMedian(values: Numbers): number {
  return computeQuantile(values, 0.5);
}

/** Pearson's r, or 0 if `a` or `b` is constant. */
export function computeCorrelation(a: Numbers, b: Numbers): number {
  return computeDotProduct(toStandardized(a), toStandardized(b)) / (a.length - 1);
}

/** Subtracts the mean, in place. */
export function centerVector<V extends Vector>(values: V): V {
  const meanValue = computeMean(values);
  for (let i = 0; i < values.length; i++) values[i] -= meanValue;
  return values;
}

/** Multiplies `values` by `factor`, in place. */
export function scaleVector<V extends Vector>(values: V, factor: number): V {
  for (let i = 0; i < values.length; i++) values[i] *= factor;
  return values;
}

/** target += factor × values. */
export function addScaledVector(target: Vector, numbers: Numbers, factor: number): void {
  const values = asVector(numbers);
  for (let i = 0; i < target.length; i++) target[i] += factor * values[i];
}

/** Scales `values` to mean 0 and standard deviation 1, in place. Constant values become 0. */
export function standardizeVector<V extends Vector>(values: V): V {
  const sd = computeStandardDeviation(centerVector(values));
  return scaleVector(values, sd > 0 ? 1 / sd : 0);
}

/** A standardized copy of `values`. */
export function toStandardized(values: Numbers): Float64Array {
  return standardizeVector(new Float64Array(values));
}

/** Converts log weights to probabilities (softmax), in place. */
export function normalizeLogWeights(weights: Float64Array): void {
  let maxLogWeight = -Infinity;
  for (let i = 0; i < weights.length; i++) maxLogWeight = Math.max(maxLogWeight, weights[i]);
  for (let i = 0; i < weights.length; i++) weights[i] = Math.exp(weights[i] - maxLogWeight);
  scaleVector(weights, 1 / computeSum(weights));
}
