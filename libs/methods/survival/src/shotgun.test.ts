import { createRange, computeSum } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { expect, it } from "vitest";
import { runShotgunSearch } from "./shotgun";

const candidateScores = createRange(12).map(
  (candidate) => 1 - Math.sqrt(2 + candidate * candidate * 0.37),
);
const scoreModel = (members) =>
  computeSum(members.toSorted().map((member) => candidateScores[member]));
const runSearch = (cacheCapacity, fit = scoreModel) =>
  runShotgunSearch(
    fit,
    { candidates: 12, iterations: 1000, modelsKept: 20, cacheCapacity },
    new RandomGenerator("1"),
  );

it("keeps the top-scoring models, and fits each at most once", () => {
  const fitted = [];
  const result = runSearch(1 << 20, (members) => {
    fitted.push(members.toSorted().join());
    return scoreModel(members);
  });
  const allModels = createRange(4096).map((bits) => createRange(12).filter((j) => bits & (1 << j)));
  expect(result.best.map(({ members }) => members)).toEqual(
    allModels.sort((a, b) => scoreModel(b) - scoreModel(a)).slice(0, 20),
  );
  expect(new Set(fitted).size).toBe(fitted.length);
  expect(result.fitted).toBe(fitted.length);
});

it("follows the same search path when its caches overflow", () => {
  const [largeCache, smallCache] = [runSearch(1 << 20), runSearch(128)];
  expect(smallCache.fitted).toBeGreaterThan(5 * largeCache.fitted);
  expect(smallCache.scored).toBe(largeCache.scored);
  expect(smallCache.best).toEqual(largeCache.best);
});
