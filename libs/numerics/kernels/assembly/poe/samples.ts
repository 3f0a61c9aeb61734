// Vectorized proposals for all sample effects. Each is accepted or rejected independently.
import { loadConstant, computeExp, sumLanes, computeLog, loadOnes } from "../math";
import { fillGamma } from "../random";
import {
  PROPOSED_LIMIT_OFFSET,
  LIMITING_SAMPLE_OFFSET,
  LIMIT_OFFSET,
  LOG_DENSITY_RATIO_OFFSET,
  MEAN_OFFSET,
} from "./layout";
import { computeInverseSigma, computeUniformDensity, computeLogMiddleFraction } from "./likelihood";
import { computeMinLimit, computeOdds, computeSideLogPrior } from "./posterior";
import {
  addVectors,
  subtractSampleEffect,
  splatScalar,
  selectLanes,
  divideVectors,
  effectsPointer,
  unlabeledSampleCount,
  loadField,
  geneGroupCount,
  multiplyVectors,
  materializeVector,
  storeField,
  getRecordAddress,
  totalSampleCount,
  scratchPointer,
  subtractVectors,
  applySideSign,
  getValuesAddress,
} from "./study";
import { GAUSSIAN_SCALE, getExponent, fillGaussians, removeExponent } from "./gaussian";

const SIGN_BIT = memory.data<u32>([0x80000000]);
const lanes = memory.data(16, 16);
const gammas = memory.data(16 * 17, 16);

// @inline
function addLogRatio(logRatios: usize, sample: usize, logRatio: f64): void {
  store<f64>(logRatios + 8 * sample, load<f64>(logRatios + 8 * sample) + logRatio);
}

/** Multiplies each sample's running likelihood ratio, and adds the current POE values to `sums`. */
function compareUnboundedLikelihoods(
  x: usize,
  record: usize,
  active: v128,
  proposed: usize,
  ratios: usize,
  logRatios: usize,
  sums: usize,
): void {
  const mean = loadField(record, MEAN_OFFSET);
  const unit = v128.and(
    active,
    multiplyVectors(computeInverseSigma(record), splatScalar(GAUSSIAN_SCALE)),
  );
  const lowerLevel = computeUniformDensity(record, 1);
  const levelXor = v128.xor(lowerLevel, computeUniformDensity(record, 0));
  const zero = splatScalar(0);
  const from = scratchPointer, to = from + totalSampleCount * 32, end = unlabeledSampleCount * 32; // prettier-ignore
  fillGaussians(x, effectsPointer, mean, unit, from);
  fillGaussians(x, proposed, mean, unit, to);
  const signBit = loadConstant(SIGN_BIT, 0);
  for (let offset: usize = 0; offset < end; offset += 32, sums += 16) {
    const t = v128.load(from + offset);
    const level = v128.xor(lowerLevel, v128.and(f32x4.gt(t, zero), levelXor));
    const inverse = divideVectors(loadOnes(), addVectors(v128.load(from + offset, 16), level));
    v128.store(
      sums,
      addVectors(v128.load(sums), v128.xor(multiplyVectors(level, inverse), v128.and(t, signBit))),
    );

    const newLevel = v128.xor(
      lowerLevel,
      v128.and(f32x4.gt(v128.load(to + offset), zero), levelXor),
    );
    const ratio = multiplyVectors(
      multiplyVectors(addVectors(v128.load(to + offset, 16), newLevel), v128.load(ratios + offset)),
      inverse,
    );
    const exponent = getExponent(ratio);
    v128.store(ratios + offset, removeExponent(ratio, exponent));
    v128.store(ratios + offset, i32x4.add(v128.load(ratios + offset, 16), exponent), 16);
  }
  for (let i = unlabeledSampleCount; i < totalSampleCount; i++) {
    const before = loadField(from, 0, 2 * i), after = loadField(to, 0, 2 * i); // prettier-ignore
    addLogRatio(
      logRatios,
      i,
      sumLanes(multiplyVectors(subtractVectors(before, after), addVectors(before, after))) *
        Math.LN2,
    );
  }
}

/**
 * Adds the limits' contribution to `logRatios`. A limit just beyond a gene's extreme value would
 * constrain that sample's effect, so a limit that covers every value under both the current and
 * proposed effects keeps its distance from the extreme value. Any other limit is fixed, and must
 * not come to cover every value, or the move would be irreversible.
 *
 * `outward` holds, for each sample, whichever effect makes its values more extreme on `side`. π⁰ⁿ
 * would couple the two sides; given the Gamma variate `weight`, it becomes exp(−weight × odds).
 */
function compareLimits(
  x: usize,
  record: usize,
  side: usize,
  active: v128,
  proposed: usize,
  outward: usize,
  weight: v128,
  logRatios: usize,
): void {
  const mean = loadField(record, MEAN_OFFSET);
  const sign = materializeVector(applySideSign(side, loadOnes()));
  const limit = selectLanes(active, loadField(record, LIMIT_OFFSET, side), splatScalar(1e30));
  const inverse = computeInverseSigma(record);
  const level = computeUniformDensity(record, side);
  const end = unlabeledSampleCount;
  let maxResidual = splatScalar(-1e30), secondLargest = computeMinLimit(record), pivot = splatScalar(0), sample = pivot; // prettier-ignore
  for (let i: usize = 0; i < end; i++) {
    const residual = multiplyVectors(
      subtractVectors(subtractSampleEffect(x, outward, i), mean),
      sign,
    );
    pivot = f32x4.pmax(pivot, v128.and(f32x4.gt(residual, maxResidual), sample));
    secondLargest = f32x4.pmax(secondLargest, f32x4.pmin(maxResidual, residual));
    maxResidual = f32x4.pmax(maxResidual, residual);
    sample = addVectors(sample, loadOnes());
  }
  pivot = i32x4.trunc_sat_f32x4_s(pivot);
  storeField(record, LIMITING_SAMPLE_OFFSET, side, pivot);

  const before = multiplyVectors(
    subtractVectors(
      gatherAdjustedValues(x, record + LIMITING_SAMPLE_OFFSET + 16 * side, effectsPointer),
      mean,
    ),
    sign,
  );
  const after = multiplyVectors(
    subtractVectors(
      gatherAdjustedValues(x, record + LIMITING_SAMPLE_OFFSET + 16 * side, proposed),
      mean,
    ),
    sign,
  );
  const covers = f32x4.ge(limit, f32x4.pmax(secondLargest, before));
  const change = v128.and(
    v128.and(covers, active),
    subtractVectors(f32x4.pmax(secondLargest, after), f32x4.pmax(secondLargest, before)),
  );
  const shiftedLimit = addVectors(loadField(record, LIMIT_OFFSET, side), change);
  storeField(record, PROPOSED_LIMIT_OFFSET, side, shiftedLimit);
  const logHeight = loadField(record, LOG_DENSITY_RATIO_OFFSET, side);
  let logRatio = computeSideLogPrior(addVectors(logHeight, computeLog(shiftedLimit)), change, side);
  logRatio = subtractVectors(
    logRatio,
    computeSideLogPrior(
      addVectors(logHeight, computeLog(loadField(record, LIMIT_OFFSET, side))),
      splatScalar(0),
      side,
    ),
  );
  logRatio = subtractVectors(
    logRatio,
    multiplyVectors(multiplyVectors(weight, computeExp(logHeight)), change),
  );
  v128.store(
    lanes,
    selectLanes(
      v128.andnot(f32x4.ge(limit, f32x4.pmax(secondLargest, after)), covers),
      splatScalar(-1e30),
      logRatio,
    ),
  );
  for (let lane: usize = 0; lane < 16; lane += 4) {
    addLogRatio(
      logRatios,
      load<u32>(record + LIMITING_SAMPLE_OFFSET + 16 * side + lane),
      f64(load<f32>(lanes + lane)),
    );
  }

  if (i32x4.all_true(covers)) return;
  const fixedLimit = materializeVector(selectLanes(covers, splatScalar(1e30), limit));
  for (let i: usize = 0; i < end; i++) {
    if (
      !v128.any_true(
        f32x4.gt(
          multiplyVectors(subtractVectors(subtractSampleEffect(x, outward, i), mean), sign),
          fixedLimit,
        ),
      )
    )
      continue;
    const from = multiplyVectors(
      subtractVectors(subtractSampleEffect(x, effectsPointer, i), mean),
      sign,
    );
    const to = multiplyVectors(subtractVectors(subtractSampleEffect(x, proposed, i), mean), sign);
    const penalty = v128.and(
      f32x4.gt(from, fixedLimit),
      computeLogMiddleFraction(multiplyVectors(from, inverse), level),
    );
    const newPenalty = v128.and(
      f32x4.gt(to, fixedLimit),
      computeLogMiddleFraction(multiplyVectors(to, inverse), level),
    );
    addLogRatio(logRatios, i, sumLanes(subtractVectors(newPenalty, penalty)));
  }
}

/** x − α for each lane's gene, at the sample index in `pivots`. */
function gatherAdjustedValues(x: usize, pivots: usize, alpha: usize): v128 {
  for (let lane: usize = 0; lane < 16; lane += 4) {
    const sample = usize(load<u32>(pivots + lane));
    store<f32>(lanes + lane, load<f32>(x + 16 * sample + lane) - load<f32>(alpha + 4 * sample));
  }
  return v128.load(lanes);
}

/**
 * Adds each sample's log acceptance ratio, without its prior, to `logRatios`. `proposed` has three
 * rows: the proposals, then the minimum and the maximum of each proposal and its current effect.
 */
export function comparePoeEffects(
  generator: usize,
  genes: i32,
  proposed: usize,
  ratios: usize,
  logRatios: usize,
  sums: usize,
): void {
  for (let i: usize = 0; i < unlabeledSampleCount; i++) {
    storeField(ratios, 0, 2 * i, loadOnes());
    storeField(ratios, 16, 2 * i, splatScalar(0));
  }
  for (let group: usize = 0; group < geneGroupCount; group++) {
    const x = getValuesAddress(group);
    const record = getRecordAddress(group);
    const active = i32x4.lt_s(i32x4(0, 1, 2, 3), i32x4.splat(genes - 4 * i32(group)));
    compareUnboundedLikelihoods(
      x,
      record,
      active,
      proposed,
      ratios,
      logRatios,
      sums + 16 * totalSampleCount * group,
    );
    if (group % 16 == 0) fillGamma(generator, gammas, 256, f32(unlabeledSampleCount));
    const weight = divideVectors(
      loadField(gammas, 0, group % 16),
      addVectors(addVectors(computeOdds(record, 0), computeOdds(record, 1)), loadOnes()),
    );
    for (let side: usize = 0; side < 2; side++) {
      compareLimits(
        x,
        record,
        side,
        active,
        proposed,
        proposed + 4 * totalSampleCount * (1 + side),
        weight,
        logRatios,
      );
    }
  }
  for (let i: usize = 0; i < unlabeledSampleCount; i++) {
    const log2Scale = f32x4.convert_i32x4_s(loadField(ratios, 16, 2 * i));
    addLogRatio(
      logRatios,
      i,
      sumLanes(log2Scale) * Math.LN2 + sumLanes(computeLog(loadField(ratios, 0, 2 * i))),
    );
  }
}

/**
 * Copies `PROPOSED_LIMIT_OFFSET` to `LIMIT_OFFSET` wherever the `LIMITING_SAMPLE_OFFSET` sample's entry in `accepted` is non-zero.
 */
export function commitPoeLimits(accepted: usize): void {
  for (let group: usize = 0; group < geneGroupCount; group++) {
    const record = getRecordAddress(group);
    for (let address = record; address < record + 32; address += 4) {
      if (load<i32>(accepted + 4 * load<u32>(address, LIMITING_SAMPLE_OFFSET))) {
        store<f32>(address, load<f32>(address, PROPOSED_LIMIT_OFFSET), LIMIT_OFFSET);
      }
    }
  }
}
