import { computeMean, computeMedian, createRange } from "@metafactor/matrix";

const SPAN = 0.3;
const ROBUST_FITS = 3;
/**
 * The spacing of local fits, as a fraction of the range of x. Points between them are interpolated.
 */
const STEP = 0.01;

/**
 * One two-channel array's log2 ratios minus their intensity-dependent trend (Yang et al. 2002). A
 * spot that is not positive in both channels is NaN.
 */
export function computeLoessRatios(red: Float64Array, green: Float64Array): Float64Array {
  const [r, g] = [red, green].map((channel) => channel.map((value) => Math.log(value) / Math.LN2));
  const intensity = r.map((value, spot) => (value + g[spot]) / 2);
  const spots = createRange(r.length)
    .filter((spot) => Number.isFinite(intensity[spot]))
    .sort((a, b) => intensity[a] - intensity[b]);
  const ratios = Float64Array.from(spots, (spot) => r[spot] - g[spot]);
  const trend = fitLowess(
    Float64Array.from(spots, (spot) => intensity[spot]),
    ratios,
  );
  const result = new Float64Array(r.length).fill(NaN);
  spots.forEach((spot, index) => (result[spot] = ratios[index] - trend[index]));
  return result;
}

/** Robust locally weighted regression (Cleveland 1979), on ascending x. */
function fitLowess(x: Float64Array, y: Float64Array): Float64Array {
  if (x.length < 2) return y;
  let fitted = smoothLocally(x, y, new Float64Array(x.length).fill(1));
  for (let fit = 0; fit < ROBUST_FITS; fit++) {
    const residuals = fitted.map((value, i) => Math.abs(y[i] - value));
    const limit = 6 * computeMedian(residuals);
    if (limit <= 1e-7 * computeMean(residuals)) break;
    const computeBisquare = (u: number) =>
      u > 0.999 ? 0 : u <= 0.001 ? 1 : (1 - u * u) * (1 - u * u);
    fitted = smoothLocally(
      x,
      y,
      residuals.map((residual) => computeBisquare(residual / limit)),
    );
  }
  return fitted;
}

function smoothLocally(
  x: Float64Array,
  y: Float64Array,
  robustnessWeights: Float64Array,
): Float64Array {
  const n = x.length;
  const neighborCount = Math.max(2, Math.floor(SPAN * n + 1e-7));
  const step = STEP * (x[n - 1] - x[0]);
  const fitted = new Float64Array(n);
  for (let i = 0, lastFitted = -1, left = 0; lastFitted < n - 1;) {
    while (left + neighborCount < n && x[i] - x[left] > x[left + neighborCount] - x[i]) left++;
    const bandwidth = Math.max(x[i] - x[left], x[left + neighborCount - 1] - x[i]);
    fitted[i] = fitLocalLine(x, y, robustnessWeights, x[i], left, bandwidth) ?? y[i];
    for (let j = lastFitted + 1; j < i; j++) {
      fitted[j] =
        fitted[lastFitted] +
        ((x[j] - x[lastFitted]) / (x[i] - x[lastFitted])) * (fitted[i] - fitted[lastFitted]);
    }
    for (lastFitted = i; lastFitted + 1 < n && x[lastFitted + 1] === x[i];)
      fitted[++lastFitted] = fitted[i];
    for (i = lastFitted + 1; i + 1 < n && x[i + 1] <= x[lastFitted] + step;) i++;
  }
  return fitted;
}

/** The value at `center` of a tricube-weighted linear fit, or undefined if all weights are zero. */
function fitLocalLine(
  x: Float64Array,
  y: Float64Array,
  robustnessWeights: Float64Array,
  center: number,
  left: number,
  bandwidth: number,
): number | undefined {
  let [total, sumX, sumY, sumXX, sumXY] = [0, 0, 0, 0, 0];
  for (let j = left; j < x.length && x[j] - center <= bandwidth; j++) {
    const offset = x[j] - center;
    const u = Math.abs(offset) / bandwidth || 0;
    if (u > 0.999) continue;
    const cube = u <= 0.001 ? 1 : 1 - u * u * u;
    const weight = robustnessWeights[j] * cube * cube * cube;
    total += weight;
    sumX += weight * offset;
    sumY += weight * y[j];
    sumXX += weight * offset * offset;
    sumXY += weight * offset * y[j];
  }
  if (total === 0) return undefined;
  const [meanX, meanY] = [sumX / total, sumY / total];
  const varianceX = sumXX / total - meanX * meanX;
  const hasSlope = Math.sqrt(varianceX) > 0.001 * (x[x.length - 1] - x[0]);
  return hasSlope ? meanY - (meanX * (sumXY / total - meanX * meanY)) / varianceX : meanY;
}
