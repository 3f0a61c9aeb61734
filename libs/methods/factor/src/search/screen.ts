// Scores every candidate against the current factors (Merl et al., section 3.3).
import { type MatrixBlock, computeCrossProduct } from "@metafactor/kernels";
import { FACTOR_PRIOR } from "../model";
import type { CandidateGenes } from "./candidate-genes";
import { LeastSquares } from "./least-squares";

/** The number of candidates per kernel call. */
const BATCH_SIZE = 512;
/** A likelihood ratio statistic (2 log LR) that has a null p-value of about 1 in 16,000. */
const SIGNIFICANT_STATISTIC = 16;
/** A smaller squared t statistic cannot reach the inclusion threshold under any base rate. */
const MIN_SQUARED_T = 9;

/**
 * For each factor, the candidates whose inclusion probability exceeds `threshold`, with their
 * squared t statistics. Each loading is tested conditional on all other terms, so genes specific to
 * a factor score highest.
 */
export function screenCandidates(
  candidates: MatrixBlock,
  controls: ArrayLike<number>[],
  scores: ArrayLike<number>[],
  threshold: number,
): CandidateGenes[] {
  const { arena, columns: samples } = candidates;
  const terms = controls.length + scores.length;
  const degreesOfFreedom = samples - 1 - terms;
  /** Converts a likelihood ratio statistic to t², accounting for the estimated noise variance. */
  const toSquaredT = (ratio: number) =>
    degreesOfFreedom * Math.expm1(ratio / (degreesOfFreedom + 1));

  return arena.withScope(() => {
    const fit = new LeastSquares(arena, [...controls, ...scores]);
    const candidatesByFactor = scores.map((): CandidateGenes => ({ rows: [], merits: [] }));
    const inverseVariances = new Float64Array(terms).map(
      (_, term) => 1 / fit.covariance.getRow(term)[term],
    );
    for (let first = 0; first < candidates.rows; first += BATCH_SIZE) {
      arena.withScope(() => {
        const batch = fit.computeCoefficients(
          candidates.slice(first, Math.min(first + BATCH_SIZE, candidates.rows)),
        );
        const fitted = arena.allocateBlock32(batch.rows, terms);
        computeCrossProduct(fitted, batch, fit.gram);
        appendCandidates(
          candidatesByFactor,
          first,
          batch,
          fitted.values,
          inverseVariances,
          samples,
        );
      });
    }

    return candidatesByFactor.map((factorCandidates, factor) => {
      // The model's base rate is biased by selection on loadings, so the candidates' is estimated
      // separately.
      const [a, b] = FACTOR_PRIOR.baseRate;
      const significantCount = filterByScore(factorCandidates, toSquaredT(SIGNIFICANT_STATISTIC))
        .rows.length;
      const rate = (a + significantCount) / (a + b + candidates.rows);
      const [shape, scale] = FACTOR_PRIOR.slabVariance;
      const occamPenalty = Math.log(
        1 + (scale / shape) * inverseVariances[controls.length + factor],
      );
      return filterByScore(
        factorCandidates,
        toSquaredT(2 * (computeLogit(threshold) - computeLogit(rate)) + occamPenalty),
      );
    });
  });
}

/**
 * `coefficients` covers the candidates from row `first`; `fitted` is its product with the Gram
 * matrix.
 */
function appendCandidates(
  candidatesByFactor: CandidateGenes[],
  first: number,
  coefficients: MatrixBlock,
  fitted: Float32Array,
  inverseVariances: Float64Array,
  samples: number,
): void {
  const { values, stride, rows, columns: terms } = coefficients;
  const controls = terms - candidatesByFactor.length;
  for (let row = 0, offset = 0; row < rows; row++, offset += stride) {
    let residual = samples - 1;
    for (let term = 0; term < terms; term++)
      residual -= values[offset + term] * fitted[offset + term];
    const precision = (samples - 1 - terms) / Math.max(residual, 1e-4 * samples);
    for (let term = controls; term < terms; term++) {
      const statistic =
        values[offset + term] * values[offset + term] * inverseVariances[term] * precision;
      if (statistic < MIN_SQUARED_T) continue;
      candidatesByFactor[term - controls].rows.push(first + row);
      candidatesByFactor[term - controls].merits.push(statistic);
    }
  }
}

function filterByScore({ rows, merits }: CandidateGenes, minScore: number): CandidateGenes {
  const kept: CandidateGenes = { rows: [], merits: [] };
  for (let index = 0; index < rows.length; index++) {
    if (merits[index] > minScore) {
      kept.rows.push(rows[index]);
      kept.merits.push(merits[index]);
    }
  }
  return kept;
}

function computeLogit(probability: number): number {
  return Math.log(probability / (1 - probability));
}
