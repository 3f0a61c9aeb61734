// The sum and difference of two sparse factors fit the data equally well, each loading on the genes
// of both. A chain cannot leave that mode in small steps, since setting either loading of any gene
// to zero lowers the likelihood.
import { createRange } from "@metafactor/matrix";

/**
 * The approximate log posterior cost of a non-zero loading: its prior odds and the slab's width.
 */
const LOADING_COST = 5;
/**
 * The tangents of the candidate angles. Beyond ±45°, a rotation only swaps the factors or their
 * signs.
 */
const TANGENTS = createRange(16).map((step) => (step - 7) / 8);

export interface PlaneRotation {
  first: number;
  second: number;
  cosine: number;
  sine: number;
}

/**
 * Rotations of disjoint pairs of factors that each save at least `minSavedLoadings` loadings, by
 * descending saving. `factors` holds loadings divided by their standard errors. Factors before
 * `startIndex` are not rotated.
 */
export function findSparsifyingRotations(
  factors: Float64Array[],
  startIndex: number,
  minSavedLoadings: number,
): PlaneRotation[] {
  const indices = createRange(factors.length).slice(startIndex);
  const rotations = indices
    .flatMap((first) => indices.slice(first - startIndex + 1).map((second) => ({ first, second })))
    .map((pair) => ({
      ...pair,
      ...findBestRotation(factors[pair.first], factors[pair.second], minSavedLoadings),
    }))
    .filter(({ saving }) => saving >= minSavedLoadings * LOADING_COST)
    .sort((a, b) => b.saving - a.saving);
  const rotated = new Set<number>();
  return rotations.filter(({ first, second }) => {
    const isDisjoint = !rotated.has(first) && !rotated.has(second);
    if (isDisjoint) rotated.add(first).add(second);
    return isDisjoint;
  });
}

/** Rotates a pair's scores or loadings. Rotating both leaves their product unchanged. */
export function applyRotation(
  a: ArrayLike<number>,
  b: ArrayLike<number>,
  { cosine, sine }: PlaneRotation,
) {
  return [
    Float64Array.from(a, (value, i) => cosine * value + sine * b[i]),
    Float64Array.from(a, (value, i) => cosine * b[i] - sine * value),
  ];
}

/** The smaller of the likelihood lost by setting a loading to zero and the cost of keeping it. */
function computeLoadingCost(z: number): number {
  return Math.min((z * z) / 2, LOADING_COST);
}

function findBestRotation(a: Float64Array, b: Float64Array, minSavedLoadings: number) {
  let best = { saving: 0, cosine: 1, sine: 0 };
  // A rotation saves at most the cost of each gene's smaller loading.
  let maxSaving = 0;
  for (let gene = 0; gene < a.length; gene++)
    maxSaving += Math.min(computeLoadingCost(a[gene]), computeLoadingCost(b[gene]));
  if (maxSaving < minSavedLoadings * LOADING_COST) return best;
  for (const tangent of TANGENTS) {
    const cosine = 1 / Math.sqrt(1 + tangent * tangent);
    const sine = tangent * cosine;
    let saving = 0;
    for (let gene = 0; gene < a.length; gene++) {
      const [x, y] = [a[gene], b[gene]];
      saving +=
        computeLoadingCost(x) +
        computeLoadingCost(y) -
        computeLoadingCost(cosine * x + sine * y) -
        computeLoadingCost(cosine * y - sine * x);
    }
    if (saving > best.saving) best = { saving, cosine, sine };
  }
  return best;
}
