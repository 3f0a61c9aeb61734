import { computeMean, createRange, computeSum } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { expect, it } from "vitest";
import { drawNoisePrior } from "./noise-prior";

it.each([
  [0.8, 1e-4],
  [6, 300],
])("learns shape %s and rate %s from a distant start", (shape, rate) => {
  const random = new RandomGenerator("noise prior");
  const values = createRange(5000).map(() => random.drawGamma(shape) / rate);
  const precisions = {
    count: 5000,
    sum: computeSum(values),
    logSum: computeSum(values.map(Math.log)),
  };
  let prior = { shape: 2, rate: 1 };
  const draws = createRange(300)
    .map(() => (prior = drawNoisePrior(prior, precisions, rate / shape, random)))
    .slice(100);
  expect(computeMean(draws.map((draw) => draw.shape / shape))).toBeCloseTo(1, 1);
  expect(computeMean(draws.map((draw) => draw.rate / rate))).toBeCloseTo(1, 1);
});
