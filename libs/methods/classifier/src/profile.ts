import { SERIES_TERMS as TERMS } from "@metafactor/kernels";

/** Each step makes one more order of the intercept's series exact, and two more of the loss's. */
const STEP_COUNT = (TERMS - 1) / 2;

const [intercept, gradient] = [new Float64Array(TERMS), new Float64Array(TERMS)];

/**
 * Sets `profile` to a group's profile loss, minimized over the intercept, as a power series in the
 * change in slope. `series` is the `LogisticGroup` expansion around the optimal intercept.
 */
export function computeProfileLoss(profile: Float64Array, series: Float64Array): void {
  const curvature = 2 * series[2 * TERMS];
  intercept.fill(0);
  for (let step = 1; step <= STEP_COUNT; step++) {
    gradient.fill(0);
    for (let row = step + 1; row >= 1; row--) applyHornerStep(gradient, step, series, row, row);
    for (let k = 1; k <= step; k++) intercept[k] -= gradient[k] / curvature;
  }
  profile.fill(0);
  for (let row = TERMS - 1; row >= 0; row--) applyHornerStep(profile, TERMS - 1, series, row, 1);
}

/** total = total × intercept + factor × a row of the series, up to the power `order`. */
function applyHornerStep(
  total: Float64Array,
  order: number,
  series: Float64Array,
  row: number,
  factor: number,
): void {
  for (let k = order; k >= 0; k--) {
    let value = factor * series[row * TERMS + k];
    for (let j = Math.min(k, STEP_COUNT); j >= 1; j--) value += intercept[j] * total[k - j];
    total[k] = value;
  }
}
