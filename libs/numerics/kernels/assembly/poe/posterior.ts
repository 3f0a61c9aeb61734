// A gene's log posterior given the hyperparameters, and its gradient.
import { computeExp, loadHalves, computeLog, multiplyAdd, loadOnes } from "../math";
import {
  UNBOUNDED_LIKELIHOOD_OFFSET,
  COUNT_OFFSET,
  LIMIT_EXCESS_OFFSET,
  EXTREME_VALUE_OFFSET,
  FIRST_MOMENT_OFFSET,
  LIMIT_MARGIN_OFFSET,
  BREAKPOINT_OFFSET,
  LIKELIHOOD_OFFSET,
  LIMIT_OFFSET,
  LOG_DENSITY_RATIO_OFFSET,
  LOG_ODDS_OFFSET,
  LOG_SIGMA_OFFSET,
  MEAN_OFFSET,
  CLASS_COUNT_OFFSET,
  LIMIT_CORRECTION_OFFSET,
  POSTERIOR_OFFSET,
  PRECISION_OFFSET,
  PRIOR_EXCESS_RATE,
  PRIOR_LOG_ODDS,
  PRIOR_LOG_ODDS_PRECISION,
  PRIOR_MEAN,
  PRIOR_MEAN_PRECISION,
  PRIOR_RATE,
  PRIOR_SHAPE,
  SCORE_OFFSET,
  SECOND_MOMENT_OFFSET,
  BEYOND_LIMIT_COUNT_OFFSET,
} from "./layout";
import { computeExtremeDistance } from "./likelihood";
import {
  addVectors,
  splatScalar,
  divideVectors,
  unlabeledSampleCount,
  loadField,
  loadHyperparameter,
  multiplyVectors,
  storeField,
  subtractVectors,
  applySideSign,
} from "./study";

/** 3σ, the minimum of κ±. */
// @inline
export function computeMinLimit(point: usize): v128 {
  return multiplyVectors(computeExp(loadField(point, LOG_SIGMA_OFFSET)), splatScalar(3));
}

/** The length of the interval above 3σ within which `shiftLimit` rescales a limit. */
// @inline
export function computeRescaleInterval(record: usize, point: usize, side: usize): v128 {
  const end = f32x4.pmin(
    loadField(record, EXTREME_VALUE_OFFSET, side),
    loadField(record, BREAKPOINT_OFFSET, side),
  );
  return f32x4.pmax(
    subtractVectors(
      subtractVectors(end, applySideSign(side, loadField(point, MEAN_OFFSET))),
      computeMinLimit(point),
    ),
    splatScalar(0),
  );
}

/** π± / π⁰. */
// @inline
export function computeOdds(point: usize, side: usize): v128 {
  return multiplyVectors(
    computeExp(loadField(point, LOG_DENSITY_RATIO_OFFSET, side)),
    loadField(point, LIMIT_OFFSET, side),
  );
}

/** The negative gradient of the log prior with respect to `logOdds`. */
// @inline
export function computeOddsPriorGradient(logOdds: v128, side: usize): v128 {
  const distance = subtractVectors(logOdds, loadHyperparameter(PRIOR_LOG_ODDS, side));
  return multiplyVectors(distance, loadHyperparameter(PRIOR_LOG_ODDS_PRECISION, side));
}

// @inline
export function computeSideLogPrior(logOdds: v128, excess: v128, side: usize): v128 {
  const distance = subtractVectors(logOdds, loadHyperparameter(PRIOR_LOG_ODDS, side));
  const normal = multiplyVectors(
    multiplyVectors(computeOddsPriorGradient(logOdds, side), distance),
    loadHalves(),
  );
  return f32x4.neg(multiplyAdd(excess, loadHyperparameter(PRIOR_EXCESS_RATE, side), normal));
}

/**
 * Computes the fields of `point` from `LOG_ODDS_OFFSET` on, and writes to `gradient` the gradient in μ,
 * log σ and the log heights, with the limits shifted as in `shiftLimit`. The gradient only guides
 * proposals, so it may be approximate.
 */
export function computeLogPosterior(record: usize, point: usize, gradient: usize): v128 {
  const n = splatScalar(f32(unlabeledSampleCount));
  const minLimit = computeMinLimit(point);
  const inverse = divideVectors(splatScalar(3), minLimit);
  const precision = multiplyVectors(inverse, inverse);
  storeField(point, PRECISION_OFFSET, 0, precision);
  const total = addVectors(addVectors(computeOdds(point, 0), computeOdds(point, 1)), loadOnes());
  const distance = subtractVectors(loadField(point, MEAN_OFFSET), loadHyperparameter(PRIOR_MEAN));
  const meanPenalty = multiplyVectors(distance, loadHyperparameter(PRIOR_MEAN_PRECISION));
  const twiceShape = multiplyVectors(loadHyperparameter(PRIOR_SHAPE), splatScalar(2));
  const ratePenalty = multiplyVectors(loadHyperparameter(PRIOR_RATE), precision);

  let value = subtractVectors(
    loadField(point, UNBOUNDED_LIKELIHOOD_OFFSET),
    multiplyVectors(n, computeLog(total)),
  );
  value = addVectors(
    value,
    addVectors(
      loadField(point, LIMIT_CORRECTION_OFFSET, 0),
      loadField(point, LIMIT_CORRECTION_OFFSET, 1),
    ),
  );
  storeField(point, LIKELIHOOD_OFFSET, 0, value);
  value = subtractVectors(
    value,
    multiplyVectors(multiplyVectors(meanPenalty, distance), loadHalves()),
  );
  value = subtractVectors(
    value,
    multiplyAdd(twiceShape, loadField(point, LOG_SIGMA_OFFSET), ratePenalty),
  );
  let meanGradient = subtractVectors(
    multiplyVectors(loadField(point, FIRST_MOMENT_OFFSET), inverse),
    meanPenalty,
  );
  let logSdGradient = subtractVectors(
    loadField(point, SECOND_MOMENT_OFFSET),
    loadField(point, COUNT_OFFSET),
  );
  logSdGradient = addVectors(
    logSdGradient,
    subtractVectors(addVectors(ratePenalty, ratePenalty), twiceShape),
  );

  for (let side: usize = 0; side < 2; side++) {
    const limit = loadField(point, LIMIT_OFFSET, side);
    const logOdds = addVectors(loadField(point, LOG_DENSITY_RATIO_OFFSET, side), computeLog(limit));
    storeField(point, LOG_ODDS_OFFSET, side, logOdds);
    storeField(point, LIMIT_EXCESS_OFFSET, side, subtractVectors(limit, minLimit));
    value = addVectors(value, computeSideLogPrior(logOdds, subtractVectors(limit, minLimit), side));

    const expected = divideVectors(multiplyVectors(n, computeOdds(point, side)), total);
    const oddsPenalty = addVectors(expected, computeOddsPriorGradient(logOdds, side));
    const classCount = subtractVectors(
      loadField(point, CLASS_COUNT_OFFSET, side),
      loadField(point, BEYOND_LIMIT_COUNT_OFFSET, side),
    );
    storeField(point, SCORE_OFFSET, side, subtractVectors(classCount, expected));
    storeField(gradient, LOG_DENSITY_RATIO_OFFSET, side, subtractVectors(classCount, oddsPenalty));

    const rate = loadHyperparameter(PRIOR_EXCESS_RATE, side);
    const limitPenalty = addVectors(divideVectors(oddsPenalty, limit), rate);
    storeField(
      point,
      LIMIT_MARGIN_OFFSET,
      side,
      subtractVectors(limit, f32x4.pmax(computeExtremeDistance(record, point, side), minLimit)),
    );
    const shiftRange = computeRescaleInterval(record, point, side);
    const dataWeight = v128.and(
      f32x4.gt(shiftRange, splatScalar(0)),
      f32x4.pmin(divideVectors(subtractVectors(limit, minLimit), shiftRange), loadOnes()),
    );
    // Values change sides as μ changes. The second term is the mean of these discontinuities.
    meanGradient = addVectors(
      meanGradient,
      applySideSign(
        side,
        subtractVectors(multiplyVectors(limitPenalty, dataWeight), divideVectors(expected, limit)),
      ),
    );
    logSdGradient = multiplyAdd(
      minLimit,
      subtractVectors(rate, multiplyVectors(limitPenalty, subtractVectors(loadOnes(), dataWeight))),
      logSdGradient,
    );
  }
  storeField(gradient, MEAN_OFFSET, 0, meanGradient);
  storeField(gradient, LOG_SIGMA_OFFSET, 0, logSdGradient);
  storeField(point, POSTERIOR_OFFSET, 0, value);
  return value;
}
