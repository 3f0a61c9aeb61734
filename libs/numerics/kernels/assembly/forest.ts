// Grows one tree of a random forest on binned features. src/forest.ts documents the inputs and the nodes.
import { fillUniform } from "./random";

/** A split needs a larger statistic than this, which is the size of a rounding error. */
const MIN_GAIN: f32 = 1e-6;
/** A child needs more than this fraction of its parent's weight, so that its statistic is defined. */
const MIN_WEIGHT_FRACTION: f32 = 1e-4;
/** The sum of `terms` in each of 64 bins. It is zero between calls of `searchFeature`. */
const histogram = memory.data(1024, 16);

let bins: usize = 0;
/** One vector per sample: its time, its response, its time weight and its bootstrap count. */
let records: usize = 0;
/** The in-bag sample indices. Those of a node are contiguous and ascending. */
let indices: usize = 0;
/** For each sample of the current node, its count times (residual, weight, 1, 0). */
let terms: usize = 0;
let scratch: usize = 0;
/** A permutation of the feature indices. */
let features: usize = 0;
let importance: usize = 0;
let randomState: usize = 0;
let sampleCount: usize = 0;
let featureCount: usize = 0;
let isSurvival = false;
let candidateCount: usize = 0;
let minLeafSize: f32 = 0;
let nextNode: usize = 0;

let bestGain: f32 = 0;
let bestFeature: usize = 0;
let bestThreshold: u32 = 0;
let bestLeftSize: f32 = 0;

export function bindForest(
  binsAddress: usize,
  recordsAddress: usize,
  indicesAddress: usize,
  termsAddress: usize,
  scratchAddress: usize,
  featuresAddress: usize,
  importanceAddress: usize,
  randomStateAddress: usize,
  totalSampleCount: usize,
  totalFeatureCount: usize,
  hasTimes: bool,
): void {
  bins = binsAddress;
  records = recordsAddress;
  indices = indicesAddress;
  terms = termsAddress;
  scratch = scratchAddress;
  features = featuresAddress;
  importance = importanceAddress;
  randomState = randomStateAddress;
  sampleCount = totalSampleCount;
  featureCount = totalFeatureCount;
  isSurvival = hasTimes;
}

/** Writes the nodes of a tree on a new bootstrap sample to `out`, and returns their count. */
export function growTree(out: usize, nodeCandidateCount: usize, leafSize: f32): usize {
  candidateCount = nodeCandidateCount;
  minLeafSize = leafSize;
  nextNode = out;
  growSubtree(indices, drawBootstrapSample());
  return (nextNode - out) >> 2;
}

/** An integer from 0 to `bound` − 1, from the uniform variate at `index` in `scratch`. */
// @inline
function loadRandomInteger(index: usize, bound: usize): usize {
  return usize(f64(load<f32>(scratch + 4 * index)) * f64(bound));
}

// @inline
function getRecordAddress(index: usize): usize {
  return records + 16 * usize(load<u32>(index));
}

/** Sets the bootstrap counts and `indices`. Returns the address after the last index. */
function drawBootstrapSample(): usize {
  for (let i: usize = 0; i < sampleCount; i++) store<f32>(records + 16 * i, 0, 12);
  fillUniform(randomState, scratch, 4 * sampleCount);
  for (let i: usize = 0; i < sampleCount; i++) {
    const record = records + 16 * loadRandomInteger(i, sampleCount);
    store<f32>(record, load<f32>(record, 12) + 1, 12);
  }
  let end = indices;
  for (let i: usize = 0; i < sampleCount; i++) {
    store<u32>(end, u32(i));
    end += 4 * usize(load<f32>(records + 16 * i, 12) > 0);
  }
  return end;
}

function sumCounts(start: usize, end: usize): f32 {
  let total: f32 = 0;
  for (let index = start; index < end; index += 4) total += load<f32>(getRecordAddress(index), 12);
  return total;
}

// @inline
function storeTerm(offset: usize, count: f32, residual: f32, weight: f32): void {
  const address = terms + 4 * offset;
  store<f32>(address, count * residual);
  store<f32>(address, count * weight, 4);
  store<f32>(address, count, 8);
}

/**
 * The weight is the node's Nelson–Aalen cumulative hazard at the sample's time, and the residual is the
 * martingale residual. Their sums over a child are the E and O − E of the log-rank test. Returns the mortality.
 */
function computeSurvivalTerms(start: usize, end: usize, size: f32): f32 {
  let atRiskCount = size;
  let cumulativeHazard: f32 = 0;
  let mortality: f32 = 0;
  for (let index = start; index < end;) {
    const first = getRecordAddress(index);
    let tieEnd = index;
    let eventCount: f32 = 0;
    let tieSize: f32 = 0;
    for (; tieEnd < end && load<f32>(getRecordAddress(tieEnd)) == load<f32>(first); tieEnd += 4) {
      const record = getRecordAddress(tieEnd);
      eventCount += load<f32>(record, 12) * load<f32>(record, 4);
      tieSize += load<f32>(record, 12);
    }
    const hazard = eventCount / atRiskCount;
    cumulativeHazard += hazard;
    mortality += hazard * load<f32>(first, 8);
    atRiskCount -= tieSize;
    for (; index < tieEnd; index += 4) {
      const record = getRecordAddress(index);
      const residual = load<f32>(record, 4) - cumulativeHazard;
      storeTerm(index - start, load<f32>(record, 12), residual, cumulativeHazard);
    }
  }
  return mortality;
}

/** The weight is 1, and the residual is the response minus the node's mean. Returns that mean. */
function computeRegressionTerms(start: usize, end: usize, size: f32): f32 {
  let total: f64 = 0;
  for (let index = start; index < end; index += 4) {
    const record = getRecordAddress(index);
    total += f64(load<f32>(record, 12)) * f64(load<f32>(record, 4));
  }
  const mean = f32(total / f64(size));
  for (let index = start; index < end; index += 4) {
    const record = getRecordAddress(index);
    storeTerm(index - start, load<f32>(record, 12), load<f32>(record, 4) - mean, 1);
  }
  return mean;
}

/** Updates the best split with those of `feature`. The gain is Σ (residual sum)² / weight over both children. */
function searchFeature(feature: usize, start: usize, end: usize, totals: v128): void {
  const row = bins + feature * sampleCount;
  let occupied: u64 = 0;
  for (let index = start, term = terms; index < end; index += 4, term += 16) {
    const bin = usize(load<u8>(row + usize(load<u32>(index))));
    const cell = histogram + 16 * bin;
    v128.store(cell, f32x4.add(v128.load(cell), v128.load(term)));
    occupied |= u64(1) << u64(bin);
  }
  const weight = f32x4.extract_lane(totals, 1);
  const minWeightProduct = MIN_WEIGHT_FRACTION * weight * weight;
  const minSize = minLeafSize;
  let gain = bestGain;
  let left = f32x4.splat(0);
  while (occupied != 0) {
    const bin = u32(ctz(occupied));
    occupied &= occupied - 1;
    const cell = histogram + 16 * usize(bin);
    left = f32x4.add(left, v128.load(cell));
    v128.store(cell, f32x4.splat(0));
    const right = f32x4.sub(totals, left);
    const residual = f32x4.extract_lane(left, 0);
    const numerator = residual * residual * weight;
    const weightProduct = f32x4.extract_lane(f32x4.mul(left, right), 1);
    if (numerator <= gain * weightProduct || weightProduct <= minWeightProduct) continue;
    if (f32x4.extract_lane(f32x4.pmin(left, right), 2) < minSize) continue;
    gain = numerator / weightProduct;
    bestFeature = feature;
    // The threshold is halfway to the next occupied bin.
    bestThreshold = (bin + u32(ctz(occupied)) - 1) >> 1;
    bestLeftSize = f32x4.extract_lane(left, 2);
  }
  bestGain = gain;
}

/** Searches `candidateCount` features, drawn without replacement. Returns whether any has a split. */
function searchSplit(start: usize, end: usize): bool {
  let totals = f32x4.splat(0);
  for (let term = terms; term < terms + 4 * (end - start); term += 16)
    totals = f32x4.add(totals, v128.load(term));
  bestGain = MIN_GAIN;
  fillUniform(randomState, scratch, 4 * candidateCount);
  for (let i: usize = 0; i < candidateCount; i++) {
    const drawn = features + 4 * (i + loadRandomInteger(i, featureCount - i));
    const feature = load<u32>(drawn);
    store<u32>(drawn, load<u32>(features + 4 * i));
    store<u32>(features + 4 * i, feature);
    searchFeature(usize(feature), start, end, totals);
  }
  return bestGain > MIN_GAIN;
}

/** A stable partition by the best split. Returns the address of the right child's first index. */
function partitionSamples(start: usize, end: usize): usize {
  const row = bins + bestFeature * sampleCount;
  let left = start;
  let right = scratch;
  for (let index = start; index < end; index += 4) {
    const sample = load<u32>(index);
    const isRight = usize(u32(load<u8>(row + usize(sample))) > bestThreshold);
    store<u32>(left, sample);
    store<u32>(right, sample);
    left += 4 - 4 * isRight;
    right += 4 * isRight;
  }
  memory.copy(left, scratch, right - scratch);
  return left;
}

/** Recurses into each left child, and iterates over each right child. */
function growSubtree(start: usize, end: usize): void {
  for (;;) {
    const size = sumCounts(start, end);
    const value = isSurvival
      ? computeSurvivalTerms(start, end, size)
      : computeRegressionTerms(start, end, size);
    const node = nextNode;
    nextNode += 4;
    if (size < 2 * minLeafSize || !searchSplit(start, end)) {
      store<i32>(node, (i32(nearest<f32>(value * 65536)) << 1) | 1);
      return;
    }
    const leftShare = u32((bestLeftSize * 512) / size);
    store<u32>(node, (u32(bestFeature) << 16) | (bestThreshold << 10) | (leftShare << 1));
    const total = importance + 8 * bestFeature;
    store<f64>(total, load<f64>(total) + f64(bestGain));
    const middle = partitionSamples(start, end);
    growSubtree(start, middle);
    start = middle;
  }
}
