// Pointers to the study bound by `bindPoe`, and helpers for vectors of four genes.
import { loadConstant } from "../math";
import { RECORD_BYTES } from "./layout";

/** For each group of four genes, a vector per sample. */
let values: usize = 0;
let records: usize = 0;
/** α, one number per sample. */
export let effectsPointer: usize = 0;
let prior: usize = 0;
/** Scratch memory for two calls of `fillGaussians`. */
export let scratchPointer: usize = 0;
export let geneGroupCount: usize = 0;
export let totalSampleCount: usize = 0;
/** The number of samples with unknown classes. They precede the known normal samples. */
export let unlabeledSampleCount: usize = 0;

export function bindPoe(
  valuesAddress: usize,
  recordsAddress: usize,
  effectsAddress: usize,
  priorAddress: usize,
  scratchAddress: usize,
  groupCount: usize,
  sampleCount: usize,
  unlabeledCount: usize,
): void {
  values = valuesAddress;
  records = recordsAddress;
  effectsPointer = effectsAddress;
  prior = priorAddress;
  scratchPointer = scratchAddress;
  geneGroupCount = groupCount;
  totalSampleCount = sampleCount;
  unlabeledSampleCount = unlabeledCount;
}

// @inline
export function getValuesAddress(group: usize): usize {
  return values + 16 * totalSampleCount * group;
}

// @inline
export function getRecordAddress(group: usize): usize {
  return records + usize(RECORD_BYTES) * group;
}

// @inline
export function loadHyperparameter(index: usize, side: usize = 0): v128 {
  return loadConstant(prior, index + side);
}

const slot = memory.data(16, 16);

/** Returns `value` through a store and load, so that V8 does not recompute it inside a loop. */
// @inline
export function materializeVector(value: v128): v128 {
  v128.store(slot, value);
  return v128.load(slot);
}

/** x − α. */
// @inline
export function subtractSampleEffect(x: usize, alpha: usize, sample: usize): v128 {
  return subtractVectors(v128.load(x + 16 * sample), loadConstant(alpha, sample));
}

/** Negates `x` if `side` is the lower side, so that one formula applies to both sides. */
// @inline
export function applySideSign(side: usize, x: v128): v128 {
  return v128.xor(x, i32x4.splat(i32(side) << 31));
}

// @inline
export function loadField(record: usize, field: usize, index: usize = 0): v128 {
  return v128.load(record + field + 16 * index);
}

// @inline
export function storeField(record: usize, field: usize, index: usize, value: v128): void {
  v128.store(record + field + 16 * index, value);
}

// @inline
export function splatScalar(x: f32): v128 {
  return f32x4.splat(x);
}

// @inline
export function addVectors(a: v128, b: v128): v128 {
  return f32x4.add(a, b);
}

// @inline
export function subtractVectors(a: v128, b: v128): v128 {
  return f32x4.sub(a, b);
}

// @inline
export function multiplyVectors(a: v128, b: v128): v128 {
  return f32x4.mul(a, b);
}

// @inline
export function divideVectors(a: v128, b: v128): v128 {
  return f32x4.div(a, b);
}

// @inline
export function selectLanes(condition: v128, ifTrue: v128, ifFalse: v128): v128 {
  return v128.bitselect(ifTrue, ifFalse, condition);
}
