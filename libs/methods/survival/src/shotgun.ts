// Shotgun stochastic search (Hans, Dobra and West, 2007).
import { createRange } from "@metafactor/matrix";
import type { RandomGenerator } from "@metafactor/mcmc";
import { BestModels, type ScoredModel } from "./best-models";
import { ModelCache } from "./model-cache";
import { PARAMETERS_PER_BASELINE_HAZARD } from "./weibull";

/**
 * Returns a model's log score. `mode` holds the initial values on entry, and the mode on return.
 */
export type ModelScorer = (members: readonly number[], mode: Float64Array) => number;

export interface SearchPlan {
  candidates: number;
  iterations: number;
  modelsKept: number;
  /** The index of the first coefficient in a mode. Needed only if there are several baselines. */
  first?: number;
  /** The capacity of each of the two caches, in numbers. Must be a power of two. */
  cacheCapacity: number;
}

/** The scored moves of one kind (addition, deletion or swap) from a model. */
interface Moves {
  logScores: Float64Array;
  /** Proportional to the annealed scores. */
  weights: Float64Array;
}

/**
 * Addition j adds the j-th candidate that is outside the model, and deletion i drops its i-th
 * member. Swap j × size + i does both.
 */
type Neighbourhood = [additions: Moves, deletions: Moves, swaps: Moves];

/**
 * The annealing exponents of the scores: for draws within each kind of move, then between kinds.
 */
const ANNEALING = { additions: 0.8, deletions: 1, swaps: 0.6, kinds: 0.4 };
/** The approximate memory overhead of a cached neighborhood's objects, in numbers. */
const NEIGHBOURHOOD_OVERHEAD = 200;

export function runShotgunSearch(
  fit: ModelScorer,
  {
    candidates,
    iterations,
    modelsKept,
    cacheCapacity,
    first: coefficientOffset = PARAMETERS_PER_BASELINE_HAZARD,
  }: SearchPlan,
  random: RandomGenerator,
): { best: ScoredModel[]; scored: number; fitted: number } {
  const best = new BestModels(modelsKept);
  const cache = new ModelCache(cacheCapacity, coefficientOffset);
  let [scored, fitted] = [0, 0];
  const scoreCached: ModelScorer = (members, mode) => {
    const cachedScore = cache.getScore(members, mode);
    if (!Number.isNaN(cachedScore)) return cachedScore;
    const logScore = fit(members, mode);
    fitted++;
    cache.setScore(members, mode, logScore);
    best.addModel(members, logScore);
    return logScore;
  };

  const visited = new Map<string, Neighbourhood>();
  const allCandidates = createRange(candidates);
  let cachedSize = 0;
  let current: number[] = [];
  for (let iteration = 0; iteration < iterations; iteration++) {
    const nonMembers = allCandidates.filter((candidate) => !current.includes(candidate));
    const neighborCount = candidates + current.length * nonMembers.length;
    const key = current.join();
    let neighbourhood = visited.get(key);
    if (!neighbourhood) {
      if (cachedSize > cacheCapacity) {
        visited.clear();
        cachedSize = 0;
      }
      visited.set(
        key,
        (neighbourhood = scoreNeighbours(scoreCached, coefficientOffset, current, nonMembers)),
      );
      cachedSize += 2 * neighborCount + NEIGHBOURHOOD_OVERHEAD;
    }
    scored += neighborCount;
    if (neighborCount === 0) break;
    current = drawMove(current, nonMembers, neighbourhood, random).sort((a, b) => a - b);
  }
  return { best: best.listModels(), scored, fitted };
}

function scoreNeighbours(
  score: ModelScorer,
  coefficientOffset: number,
  current: number[],
  nonMembers: number[],
): Neighbourhood {
  const size = current.length;
  const last = coefficientOffset + size;
  const [mode, added, initialMode] = createRange(3).map(() => new Float64Array(last + 1));
  score(current, mode);

  const deletions = new Float64Array(size);
  // The change in the other parameters when each member is deleted.
  const shifts = current.map((_, i) => {
    const deletedIndex = coefficientOffset + i;
    const shift = mode.slice().copyWithin(deletedIndex, deletedIndex + 1);
    deletions[i] = score(current.toSpliced(i, 1), shift);
    return shift.copyWithin(deletedIndex + 1, deletedIndex).map((value, k) => value - mode[k]);
  });

  const additions = new Float64Array(nonMembers.length);
  const swaps = new Float64Array(nonMembers.length * size);
  const [larger, swapped] = [[...current, 0], [...current]];
  for (let j = 0; j < nonMembers.length; j++) {
    larger[size] = nonMembers[j];
    added.set(mode);
    additions[j] = score(larger, added);
    for (let i = 0; i < size; i++) {
      // A swap changes the mode by approximately the sum of the changes from its addition and its
      // deletion.
      for (let k = 0; k < last; k++) initialMode[k] = added[k] + shifts[i][k];
      initialMode[coefficientOffset + i] = added[last];
      swapped[i] = nonMembers[j];
      swaps[j * size + i] = score(swapped, initialMode);
      swapped[i] = current[i];
    }
  }
  return [
    annealScores(additions, ANNEALING.additions),
    annealScores(deletions, ANNEALING.deletions),
    annealScores(swaps, ANNEALING.swaps),
  ];
}

function annealScores(logScores: Float64Array, power: number): Moves {
  const maxLogScore = logScores.reduce((a, b) => Math.max(a, b), -Infinity);
  return { logScores, weights: logScores.map((score) => Math.exp(power * (score - maxLogScore))) };
}

/** Draws one move from each non-empty kind, then one of those moves. */
function drawMove(
  current: number[],
  nonMembers: number[],
  kinds: Neighbourhood,
  random: RandomGenerator,
): number[] {
  const size = current.length;
  const applyMove = [
    (j: number) => [...current, nonMembers[j]],
    (i: number) => current.toSpliced(i, 1),
    (swap: number) => current.with(swap % size, nonMembers[Math.floor(swap / size)]),
  ];
  const drawn = kinds.flatMap(({ logScores, weights }, kind) => {
    if (weights.length === 0) return [];
    const index = random.drawCategorical(weights);
    return { members: applyMove[kind](index), logScore: logScores[index] };
  });
  const { weights } = annealScores(
    Float64Array.from(drawn, ({ logScore }) => logScore),
    ANNEALING.kinds,
  );
  return drawn[random.drawCategorical(weights)].members;
}
