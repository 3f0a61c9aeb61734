// Rank-normalised, split R-hat and bulk effective sample size (Vehtari et al., 2021).
import {
  centerVector,
  computeMean,
  computeMedian,
  computeRanks,
  splitRows,
  computeVariance,
} from "@metafactor/matrix";

export interface ChainDiagnostics {
  rHat: number;
  effectiveSize: number;
}

/** Caps R-hat, which is infinite if the chains are constant at different values. */
const MAX_R_HAT = 100;

/** `chains` holds each chain's draws of one quantity. All must have the same length. */
export function computeChainDiagnostics(chains: ArrayLike<number>[]): ChainDiagnostics {
  const length = chains[0].length >> 1;
  const pooled = new Float64Array(2 * length * chains.length);
  chains.forEach((draws, chain) => {
    for (let i = 0; i < 2 * length; i++) pooled[2 * length * chain + i] = draws[i];
  });
  const pooledMedian = computeMedian(pooled);
  const bulk = splitRows(computeNormalScores(pooled), length);
  const tails = splitRows(
    computeNormalScores(pooled.map((value) => Math.abs(value - pooledMedian))),
    length,
  );
  return {
    rHat: Math.max(computeRHat(bulk), computeRHat(tails)),
    effectiveSize: computeEffectiveSize(bulk),
  };
}

function computeChainVariances(chains: Float64Array[]): { within: number; total: number } {
  const { length } = chains[0];
  const within = computeMean(chains.map(computeVariance));
  return {
    within,
    total: (within * (length - 1)) / length + computeVariance(chains.map(computeMean)),
  };
}

function computeRHat(chains: Float64Array[]): number {
  const { within, total } = computeChainVariances(chains);
  return total < 1e-12 ? 1 : Math.min(Math.sqrt(total / within), MAX_R_HAT);
}

/** Geyer's initial monotone sequence. Centres the chains in place. */
function computeEffectiveSize(chains: Float64Array[]): number {
  const { length } = chains[0];
  const draws = length * chains.length;
  const { within, total } = computeChainVariances(chains);
  if (total < 1e-12) return draws;
  chains.forEach(centerVector);
  const computeAutocorrelation = (lag: number) => {
    let products = 0;
    for (const chain of chains) {
      for (let i = lag; i < length; i++) products += chain[i] * chain[i - lag];
    }
    return lag === 0 ? 1 : 1 - (within - products / draws) / total;
  };
  let autocorrelationTime = -1;
  for (let lag = 0, pair = Infinity; lag + 1 < length; lag += 2) {
    pair = Math.min(pair, computeAutocorrelation(lag) + computeAutocorrelation(lag + 1));
    if (pair <= 0) break;
    autocorrelationTime += 2 * pair;
  }
  return draws / Math.max(autocorrelationTime, 1 / Math.log10(draws));
}

/** Blom's normal scores, with average ranks for ties. */
function computeNormalScores(values: Float64Array): Float64Array {
  return computeRanks(values).map((rank) =>
    computeNormalQuantile((rank + 1 - 0.375) / (values.length + 0.25)),
  );
}

/** The normal quantile to within 0.0005, sufficient for ranks (Abramowitz and Stegun, 26.2.23). */
function computeNormalQuantile(probability: number): number {
  const t = Math.sqrt(-2 * Math.log(Math.min(probability, 1 - probability)));
  const numerator = 2.515517 + t * (0.802853 + t * 0.010328);
  const denominator = 1 + t * (1.432788 + t * (0.189269 + t * 0.001308));
  return Math.sign(probability - 0.5) * (t - numerator / denominator);
}
