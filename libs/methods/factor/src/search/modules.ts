// Finds variation that the current factors leave unexplained.
import { type MatrixBlock, computeCrossProduct, computeProduct } from "@metafactor/kernels";
import {
  centerVector,
  computeDotProduct,
  computeMean,
  createRange,
  scaleVector,
} from "@metafactor/matrix";
import type { RandomGenerator } from "@metafactor/mcmc";
import { LeastSquares } from "./least-squares";

/** A group of correlated residual rows, the most central first. */
export interface GeneModule {
  members: number[];
  /** The mean absolute correlation of the first member with the next few. */
  tightness: number;
  strength: number;
}

/** A statistic must exceed its null level by this factor. */
const NULL_MARGIN = 1.25;
/**
 * Residuals are clipped at this many standard deviations, so that one outlier sample makes no
 * module.
 */
const CLIP_SD = 3;
/** Rows per batch of correlations. One batch of permuted rows also gives the null level. */
const BATCH_SIZE = 256;
const POWER_ITERATIONS = 40;

/**
 * The residuals of `rows` of `candidates` regressed on `terms`, clipped and scaled to unit norm.
 */
export function computeResiduals(
  candidates: MatrixBlock,
  rows: number[],
  terms: ArrayLike<number>[],
): MatrixBlock {
  const { arena, columns } = candidates;
  const residuals = arena.allocateBlock32(rows.length, columns);
  rows.forEach((row, index) => residuals.getRow(index).set(candidates.getRow(row)));
  if (terms.length > 0)
    arena.withScope(() => new LeastSquares(arena, terms).residualizeRows(residuals));
  rows.forEach((_, index) => scaleToUnitNorm(centerVector(clipRow(residuals.getRow(index)))));
  return residuals;
}

function clipRow(row: Float32Array): Float32Array {
  const bound = CLIP_SD * Math.sqrt(computeDotProduct(row, row) / row.length);
  for (let i = 0; i < row.length; i++) {
    if (Math.abs(row[i]) > bound) row[i] = Math.sign(row[i]) * bound;
  }
  return row;
}

function scaleToUnitNorm(values: Float32Array): void {
  scaleVector(values, 1 / (Math.sqrt(computeDotProduct(values, values)) || 1));
}

/**
 * The sparse test, which detects a small module among many genes: a row must have `size` − 1
 * neighbors whose correlation with it exceeds, by `NULL_MARGIN`, that of the neighbor of the same
 * rank in permuted residuals. Modules are sorted by descending `strength`, and may overlap.
 */
export function findModules(
  residuals: MatrixBlock,
  size: number,
  termCount: number,
  random: RandomGenerator,
): GeneModule[] {
  const { arena, rows, columns } = residuals;
  if (rows < size) return [];
  const nullLevel = arena.withScope(() => {
    const permuted = arena.allocateBlock32(rows, columns);
    permuted.values.set(residuals.values);
    for (let row = 0; row < rows; row++) random.shuffle(permuted.getRow(row));
    const first = arena.allocateBlock32(Math.min(rows, BATCH_SIZE), rows);
    computeCrossProduct(first, permuted.slice(0, first.rows), permuted);
    let level = 0;
    for (let row = 0; row < first.rows; row++) {
      const neighbors = selectNeighbors(first.getRow(row), level).filter(
        ({ other }) => other !== row,
      );
      if (neighbors.length >= size - 1)
        level = neighbors.sort(compareByCorrelation)[size - 2].absCorrelation;
    }
    // Permutation restores the degrees of freedom that the regression removed from the residuals.
    return level * Math.sqrt((columns - 1) / (columns - 1 - termCount));
  });

  const modules = findAllNeighbors(residuals, NULL_MARGIN * nullLevel).flatMap((neighbors, row) => {
    if (neighbors.length < size - 1) return [];
    const correlations = new Float64Array(
      neighbors.sort(compareByCorrelation).map(({ absCorrelation }) => absCorrelation),
    );
    return {
      members: [row, ...neighbors.map(({ other }) => other)],
      tightness: computeMean(correlations.subarray(0, size - 1)),
      strength: computeDotProduct(correlations, correlations),
    };
  });
  return modules.sort((a, b) => b.strength - a.strength);
}

interface CorrelatedRow {
  other: number;
  /** The absolute correlation. */
  absCorrelation: number;
}

const compareByCorrelation = (a: CorrelatedRow, b: CorrelatedRow) =>
  b.absCorrelation - a.absCorrelation;

/**
 * For each row, the rows whose absolute correlation with it exceeds `level`. Each pair is computed
 * once.
 */
function findAllNeighbors(residuals: MatrixBlock, level: number): CorrelatedRow[][] {
  const { arena, rows } = residuals;
  const neighbors: CorrelatedRow[][] = [];
  for (let first = 0; first < rows; first += BATCH_SIZE) {
    const end = Math.min(first + BATCH_SIZE, rows);
    arena.withScope(() => {
      const correlations = arena.allocateBlock32(end - first, end);
      computeCrossProduct(correlations, residuals.slice(first, end), residuals.slice(0, end));
      for (let row = first; row < end; row++) {
        addRow(neighbors, correlations.getRow(row - first).subarray(0, row), level);
      }
    });
  }
  return neighbors;
}

/** `correlations` holds the next row's correlations with all previous rows. */
function addRow(neighbors: CorrelatedRow[][], correlations: Float32Array, level: number): void {
  const rowNeighbors = selectNeighbors(correlations, level);
  const row = neighbors.push(rowNeighbors) - 1;
  for (const { other, absCorrelation } of rowNeighbors)
    neighbors[other].push({ other: row, absCorrelation });
}

function selectNeighbors(correlations: Float32Array, level: number): CorrelatedRow[] {
  const neighbors: CorrelatedRow[] = [];
  for (let other = 0; other < correlations.length; other++) {
    const absCorrelation = Math.abs(correlations[other]);
    if (absCorrelation > level) neighbors.push({ other, absCorrelation });
  }
  return neighbors;
}

export interface PrincipalDirection {
  /** The leading singular vector over the samples. */
  scores: Float32Array;
  /** The row indices, by descending absolute weight in that vector. */
  members: number[];
  /**
   * Whether the singular value exceeds the null level by `NULL_MARGIN`. It detects broad, weak
   * modules.
   */
  aboveNoise: boolean;
}

export function computeLeadingDirection(
  residuals: MatrixBlock,
  termCount: number,
  start: number,
): PrincipalDirection {
  const { arena, rows, columns } = residuals;
  return arena.withScope(() => {
    const scores = arena.allocateBlock32(1, columns).write(residuals.getRow(start));
    const weights = arena.allocateBlock32(1, rows);
    for (let iteration = 0; iteration < POWER_ITERATIONS; iteration++) {
      computeCrossProduct(weights, scores, residuals);
      computeProduct(scores, weights, residuals);
      scaleToUnitNorm(scores.values);
    }
    const { values } = weights;
    const nullLevel = 1 + Math.sqrt(rows / (columns - 1 - termCount));
    return {
      scores: scores.getRow(0).slice(),
      members: createRange(rows).sort((a, b) => Math.abs(values[b]) - Math.abs(values[a])),
      aboveNoise: Math.sqrt(computeDotProduct(values, values)) > NULL_MARGIN * nullLevel,
    };
  });
}
