// Updates every gene's parameters, conditional on the hyperparameters and sample effects.
import { loadHalves, computeLog, multiplyAdd } from "../math";
import { fillNormal, fillUniform } from "../random";
import { EXTREME_VALUE_OFFSET, METRIC_OFFSET, MOMENTUM_OFFSET, POINT_BYTES } from "./layout";
import { computeUnboundedLikelihood, computeLimitCorrection } from "./likelihood";
import { shiftLimit, drawLimit } from "./limits";
import { computeLogPosterior } from "./posterior";
import {
  addVectors,
  subtractSampleEffect,
  splatScalar,
  selectLanes,
  effectsPointer,
  unlabeledSampleCount,
  loadField,
  geneGroupCount,
  multiplyVectors,
  storeField,
  getRecordAddress,
  subtractVectors,
  getValuesAddress,
} from "./study";

/** The maximum leapfrog step size, in posterior standard deviations. */
const MAX_STEP_SIZE: f32 = 1.1;
const PERSISTENCE: f32 = 0.7;
/**
 * Clamps proposals. One at this bound is rejected; a larger one could overflow `exp` and be
 * accepted.
 */
const MAX_ABS_COORDINATE: f32 = 40;

const proposal = memory.data(POINT_BYTES, 16);
const gradient = memory.data(64, 16);
const momentum = memory.data(64, 16);
const uniforms = memory.data(80, 16);

// @inline
function loadMetric(record: usize, row: usize, column: usize): v128 {
  return loadField(record, METRIC_OFFSET, ((row * (row + 1)) >> 1) + column);
}

/** A momentum half-step. Gradients are clipped, so that a gene far from its mode can return. */
function updateMomentum(record: usize, step: v128): void {
  for (let column: usize = 0; column < 4; column++) {
    let force = splatScalar(0);
    for (let row = column; row < 4; row++) {
      force = multiplyAdd(loadMetric(record, row, column), loadField(gradient, 0, row), force);
    }
    force = f32x4.pmin(f32x4.pmax(force, splatScalar(-4)), splatScalar(4));
    storeField(
      momentum,
      0,
      column,
      multiplyAdd(multiplyVectors(step, loadHalves()), force, loadField(momentum, 0, column)),
    );
  }
}

function computeKineticEnergy(): v128 {
  let total = splatScalar(0);
  for (let k: usize = 0; k < 4; k++) {
    total = multiplyAdd(loadField(momentum, 0, k), loadField(momentum, 0, k), total);
  }
  return multiplyVectors(total, loadHalves());
}

/**
 * One leapfrog step in μ, log σ and the log heights, with partial momentum refreshment: a rejection
 * negates the momentum (Horowitz, 1991). On entry, `momentum` holds standard normal variates.
 */
function takeLeapfrogStep(x: usize, record: usize, step: v128, threshold: v128): void {
  const noiseScale = splatScalar(sqrt<f32>(1 - PERSISTENCE * PERSISTENCE));
  for (let k: usize = 0; k < 4; k++) {
    const retained = multiplyVectors(
      loadField(record, MOMENTUM_OFFSET, k),
      splatScalar(PERSISTENCE),
    );
    storeField(momentum, 0, k, multiplyAdd(loadField(momentum, 0, k), noiseScale, retained));
    storeField(record, MOMENTUM_OFFSET, k, f32x4.neg(loadField(momentum, 0, k)));
  }
  let logRatio = subtractVectors(
    computeKineticEnergy(),
    computeLogPosterior(record, record, gradient),
  );
  updateMomentum(record, step);
  for (let row: usize = 0; row < 4; row++) {
    let velocity = splatScalar(0);
    for (let column: usize = 0; column <= row; column++) {
      velocity = multiplyAdd(
        loadMetric(record, row, column),
        loadField(momentum, 0, column),
        velocity,
      );
    }
    const moved = multiplyAdd(step, velocity, loadField(record, 0, row));
    storeField(
      proposal,
      0,
      row,
      f32x4.pmin(
        f32x4.pmax(moved, splatScalar(-MAX_ABS_COORDINATE)),
        splatScalar(MAX_ABS_COORDINATE),
      ),
    );
  }
  computeUnboundedLikelihood(x, proposal);
  logRatio = addVectors(
    logRatio,
    addVectors(shiftLimit(x, record, proposal, 0), shiftLimit(x, record, proposal, 1)),
  );
  logRatio = addVectors(logRatio, computeLogPosterior(record, proposal, gradient));
  updateMomentum(record, step);
  const accepted = f32x4.lt(threshold, subtractVectors(logRatio, computeKineticEnergy()));
  for (let field: usize = 0; field < usize(POINT_BYTES); field += 16) {
    storeField(
      record,
      field,
      0,
      selectLanes(accepted, loadField(proposal, field), loadField(record, field)),
    );
  }
  for (let k: usize = 0; k < 4; k++) {
    storeField(
      record,
      MOMENTUM_OFFSET,
      k,
      selectLanes(accepted, loadField(momentum, 0, k), loadField(record, MOMENTUM_OFFSET, k)),
    );
  }
}

export function drawPoeGenes(generator: usize, side: usize): void {
  for (let group: usize = 0; group < geneGroupCount; group++) {
    const x = getValuesAddress(group);
    const record = getRecordAddress(group);
    fillUniform(generator, uniforms, 80);
    fillNormal(generator, momentum, 64);
    drawLimit(x, record, side, uniforms);
    // Most steps are near `MAX_STEP_SIZE`. Occasional short steps let a gene with a poor metric
    // move.
    const step = multiplyVectors(
      f32x4.sqrt(f32x4.sqrt(loadField(uniforms, 0, 3))),
      splatScalar(MAX_STEP_SIZE),
    );
    takeLeapfrogStep(x, record, step, computeLog(loadField(uniforms, 0, 4)));
  }
}

/** Recomputes every derived field from the current parameters and sample effects. */
export function refreshPoe(): void {
  const alpha = effectsPointer, end = unlabeledSampleCount; // prettier-ignore
  for (let group: usize = 0; group < geneGroupCount; group++) {
    const x = getValuesAddress(group);
    const record = getRecordAddress(group);
    computeUnboundedLikelihood(x, record);
    let maximum = subtractSampleEffect(x, alpha, 0), minimum = maximum; // prettier-ignore
    for (let i: usize = 1; i < end; i++) {
      const value = subtractSampleEffect(x, alpha, i);
      maximum = f32x4.pmax(maximum, value);
      minimum = f32x4.pmin(minimum, value);
    }
    storeField(record, EXTREME_VALUE_OFFSET, 0, maximum);
    storeField(record, EXTREME_VALUE_OFFSET, 1, f32x4.neg(minimum));
    for (let side: usize = 0; side < 2; side++) {
      computeLimitCorrection(x, record, record, side);
    }
    computeLogPosterior(record, record, gradient);
  }
}
