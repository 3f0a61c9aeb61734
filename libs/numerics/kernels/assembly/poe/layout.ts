// Four genes share a record, in which each field is a vector. These are the fields' offsets in bytes.
// A field of two vectors has the upper side's and then the lower side's.

/** μ and log σ. */
export const MEAN_OFFSET = 0;
export const LOG_SIGMA_OFFSET = 16;
/** The log of π± / (κ± π⁰): a uniform class's density relative to the middle class's weight. */
export const LOG_DENSITY_RATIO_OFFSET = 32;
/** κ±. */
export const LIMIT_OFFSET = 64;
/** The gene's log likelihood with infinite limits κ±, excluding the mixture weight π⁰. */
export const UNBOUNDED_LIKELIHOOD_OFFSET = 96;
/** The correction to `UNBOUNDED_LIKELIHOOD_OFFSET` for the values beyond κ±. */
export const LIMIT_CORRECTION_OFFSET = 112;
/**
 * Expected sums of 1, z and z² over the middle class, and the two uniform classes' expected sizes.
 */
export const COUNT_OFFSET = 144;
export const FIRST_MOMENT_OFFSET = 160;
export const SECOND_MOMENT_OFFSET = 176;
export const CLASS_COUNT_OFFSET = 192;
/** The part of `CLASS_COUNT_OFFSET` due to values beyond κ±, which must be subtracted from it. */
export const BEYOND_LIMIT_COUNT_OFFSET = 224;
/** The quantities that have priors: log(π± / π⁰), κ± − 3σ and σ⁻². */
export const LOG_ODDS_OFFSET = 256;
export const LIMIT_EXCESS_OFFSET = 288;
export const PRECISION_OFFSET = 320;
/** The full log likelihood, and its gradient with respect to the log odds. */
export const LIKELIHOOD_OFFSET = 336;
export const SCORE_OFFSET = 352;
/**
 * The distance from the larger of 3σ and the extreme value to κ±; negative if that value exceeds
 * κ±.
 */
export const LIMIT_MARGIN_OFFSET = 384;
/** `LIKELIHOOD_OFFSET` and the log prior, up to a constant. */
export const POSTERIOR_OFFSET = 416;
/** The size of a proposal, which has only the fields above. */
export const POINT_BYTES = 432;

/** The largest value of x − α, and of α − x. */
export const EXTREME_VALUE_OFFSET = 432;
/** A triangular factor of the covariance of the first four vectors, row by row. */
export const METRIC_OFFSET = 464;
export const MOMENTUM_OFFSET = 624;
/** The sample whose effect shifts κ± in a sample-effect proposal, and the proposed κ±. */
export const LIMITING_SAMPLE_OFFSET = 688;
export const PROPOSED_LIMIT_OFFSET = 720;
/**
 * On the scale of `EXTREME_VALUE_OFFSET`. A class boundary beyond this or `EXTREME_VALUE_OFFSET` is fixed when μ and σ
 * change.
 */
export const BREAKPOINT_OFFSET = 752;
export const RECORD_BYTES = 784;

/** Indices into the hyperparameter array. Two-sided hyperparameters occupy two elements. */
export const PRIOR_MEAN = 0;
export const PRIOR_MEAN_PRECISION = 1;
export const PRIOR_SHAPE = 2;
export const PRIOR_RATE = 3;
export const PRIOR_LOG_ODDS = 4;
export const PRIOR_LOG_ODDS_PRECISION = 6;
export const PRIOR_EXCESS_RATE = 8;
