// Updates the limits κ±. With fixed heights, κ± affects only π⁰, the prior and the values beyond
// it.
import { computeExp, computeLog, multiplyAdd, loadOnes } from "../math";
import {
  LIMIT_OFFSET,
  LOG_DENSITY_RATIO_OFFSET,
  LIMIT_CORRECTION_OFFSET,
  PRIOR_EXCESS_RATE,
  BEYOND_LIMIT_COUNT_OFFSET,
} from "./layout";
import {
  computeUniformDensity,
  computeLimitCorrection,
  computeExtremeDistance,
} from "./likelihood";
import {
  computeMinLimit,
  computeOdds,
  computeOddsPriorGradient,
  computeRescaleInterval,
  computeSideLogPrior,
} from "./posterior";
import {
  addVectors,
  splatScalar,
  selectLanes,
  divideVectors,
  unlabeledSampleCount,
  loadField,
  loadHyperparameter,
  multiplyVectors,
  storeField,
  subtractVectors,
} from "./study";

/**
 * A Metropolis step for κ±. The proposal approximates the full conditional: an exponential starting
 * at the extreme value, or at 3σ with the probability that this value is in the middle class. It
 * consumes three vectors of `uniforms`.
 */
export function drawLimit(x: usize, record: usize, side: usize, uniforms: usize): void {
  const n = splatScalar(f32(unlabeledSampleCount));
  const minLimit = computeMinLimit(record);
  const edge = f32x4.pmax(computeExtremeDistance(record, record, side), minLimit);
  const logHeight = loadField(record, LOG_DENSITY_RATIO_OFFSET, side);
  const height = computeExp(logHeight);
  const otherOdds = addVectors(computeOdds(record, 1 - side), loadOnes());

  const baseRate = addVectors(
    divideVectors(multiplyVectors(n, height), multiplyAdd(height, edge, otherOdds)),
    loadHyperparameter(PRIOR_EXCESS_RATE, side),
  );
  const rateWithPrior = addVectors(
    baseRate,
    divideVectors(computeOddsPriorGradient(addVectors(logHeight, computeLog(edge)), side), edge),
  );
  const rate = multiplyVectors(
    f32x4.pmax(rateWithPrior, multiplyVectors(baseRate, splatScalar(0.5))),
    splatScalar(0.9),
  );
  const logDecay = multiplyVectors(rate, subtractVectors(edge, minLimit));
  const ratio = divideVectors(edge, minLimit);
  const logInnerOdds = subtractVectors(
    multiplyAdd(multiplyVectors(ratio, ratio), splatScalar(-4.5), f32x4.pmin(logDecay, loadOnes())),
    computeLog(computeUniformDensity(record, side)),
  );
  const innerOdds = computeExp(f32x4.pmin(logInnerOdds, loadOnes()));
  const isInner = f32x4.lt(
    multiplyVectors(loadField(uniforms, 0), addVectors(innerOdds, loadOnes())),
    innerOdds,
  );

  const limit = loadField(record, LIMIT_OFFSET, side);
  const proposal = subtractVectors(
    selectLanes(isInner, minLimit, edge),
    divideVectors(computeLog(loadField(uniforms, 0, 1)), rate),
  );
  const penalty = loadField(record, LIMIT_CORRECTION_OFFSET, side);
  const outsideCount = loadField(record, BEYOND_LIMIT_COUNT_OFFSET, side);
  storeField(record, LIMIT_OFFSET, side, proposal);
  computeLimitCorrection(x, record, record, side);
  const change = subtractVectors(proposal, limit);
  let logRatio = addVectors(
    subtractVectors(loadField(record, LIMIT_CORRECTION_OFFSET, side), penalty),
    multiplyVectors(rate, change),
  );
  logRatio = addVectors(
    logRatio,
    computeSideLogPrior(addVectors(logHeight, computeLog(proposal)), change, side),
  );
  logRatio = subtractVectors(
    logRatio,
    computeSideLogPrior(addVectors(logHeight, computeLog(limit)), splatScalar(0), side),
  );
  logRatio = subtractVectors(
    logRatio,
    multiplyVectors(
      n,
      computeLog(
        divideVectors(
          multiplyAdd(height, proposal, otherOdds),
          multiplyAdd(height, limit, otherOdds),
        ),
      ),
    ),
  );
  // The proposal density has a discontinuity at `edge`; `step` is the log of its ratio.
  const inner = subtractVectors(f32x4.pmin(logInnerOdds, loadOnes()), logDecay);
  const step = subtractVectors(computeLog(addVectors(computeExp(inner), loadOnes())), inner);
  logRatio = addVectors(
    logRatio,
    subtractVectors(
      v128.and(f32x4.ge(limit, edge), step),
      v128.and(f32x4.ge(proposal, edge), step),
    ),
  );

  const accepted = f32x4.lt(computeLog(loadField(uniforms, 0, 2)), logRatio);
  storeField(record, LIMIT_OFFSET, side, selectLanes(accepted, proposal, limit));
  storeField(
    record,
    LIMIT_CORRECTION_OFFSET,
    side,
    selectLanes(accepted, loadField(record, LIMIT_CORRECTION_OFFSET, side), penalty),
  );
  storeField(
    record,
    BEYOND_LIMIT_COUNT_OFFSET,
    side,
    selectLanes(accepted, loadField(record, BEYOND_LIMIT_COUNT_OFFSET, side), outsideCount),
  );
}

/**
 * Sets the limit of `proposal` so that it keeps its position relative to 3σ and the extreme value
 * (or `BREAKPOINT_OFFSET`): the same distance beyond both, or the same fraction of the interval between them. A
 * fixed limit would constrain μ and σ. Returns the log Jacobian.
 */
export function shiftLimit(x: usize, record: usize, proposal: usize, side: usize): v128 {
  const minLimit = computeMinLimit(record);
  const shiftRange = computeRescaleInterval(record, record, side);
  const newMinLimit = computeMinLimit(proposal);
  const newShiftRange = computeRescaleInterval(record, proposal, side);
  const excess = f32x4.pmax(
    subtractVectors(loadField(record, LIMIT_OFFSET, side), minLimit),
    splatScalar(0),
  );
  const isBetween = f32x4.lt(excess, shiftRange);
  const jacobian = divideVectors(newShiftRange, shiftRange);
  const limit = addVectors(
    newMinLimit,
    selectLanes(
      isBetween,
      multiplyVectors(excess, jacobian),
      addVectors(subtractVectors(excess, shiftRange), newShiftRange),
    ),
  );
  storeField(proposal, LIMIT_OFFSET, side, limit);
  computeLimitCorrection(x, record, proposal, side);
  // `log` returns −88 for 0, which rejects the proposal.
  return v128.and(isBetween, computeLog(jacobian));
}
