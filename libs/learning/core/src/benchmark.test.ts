import { computeConcordance } from "@metafactor/evaluation";
import { computeMean, computeSum, createRange } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { expect, it } from "vitest";
import { mergePredictionsTask } from "./benchmark";

const patients = createRange(60);
const samples = patients.map(String);
const outcomes = { years: patients.map(() => 1), events: patients.map((i) => i % 2) };
const context = { load: async (value) => value, save: async (value) => value };

/** Five repeats of five stratified folds, with one variable whose weight is its covariance with the outcome. */
function createParts(random, effect) {
  const x = outcomes.events.map((event) => random.drawNormal() + effect * event);
  return createRange(5).flatMap(() => {
    const folds = random.shuffle(createRange(30)).map((rank) => rank % 5);
    return createRange(5).map((fold) => {
      const training = patients.filter((i) => folds[i >> 1] !== fold);
      const weight = computeSum(training.map((i) => x[i] * (outcomes.events[i] - 0.5)));
      const risk = Float64Array.from(x, (value) => weight * value);
      return {
        samples: samples.filter((_, i) => folds[i >> 1] === fold),
        prediction: { samples, risk, coverage: 1, geneCount: 1, warnings: [] },
      };
    });
  });
}

async function computeMeanConcordances(effect, drawCount) {
  const random = new RandomGenerator("repeats");
  const [merged, averaged] = [[], []];
  for (let draw = 0; draw < drawCount; draw++) {
    const parts = createParts(random, effect);
    const prediction = await mergePredictionsTask.run(parts, context);
    expect(prediction.samples).toEqual(samples);
    const sums = samples.map((id, i) =>
      computeSum(parts.map((part) => (part.samples.includes(id) ? part.prediction.risk[i] : 0))),
    );
    merged.push(computeConcordance(prediction.risk, outcomes).value);
    averaged.push(computeConcordance(sums, outcomes).value);
  }
  return [merged, averaged].map(computeMean);
}

it("merges repeats without the negative bias that their mean has on noise", async () => {
  const [merged, averaged] = await computeMeanConcordances(0, 400);
  expect(Math.abs(merged - 0.5)).toBeLessThan(0.015);
  expect(averaged).toBeLessThan(0.47);
});

it("preserves the C of a strong predictor", async () => {
  const [merged] = await computeMeanConcordances(1.5, 40);
  expect(merged).toBeCloseTo(0.856, 1);
});

it("averages probabilities over the repeats in which they are known", async () => {
  const createPart = (...survival) => ({
    samples: ["a", "b", "c"],
    prediction: {
      samples: ["a", "b", "c"],
      risk: Float64Array.of(1, 2, 3),
      absoluteRisk: { survival_5y: Float64Array.from(survival) },
      warnings: [],
    },
  });
  const parts = [createPart(0.75, 0.5, NaN), createPart(0.25, NaN, NaN)];
  const { absoluteRisk } = await mergePredictionsTask.run(parts, context);
  expect([...absoluteRisk.survival_5y]).toEqual([0.5, 0.5, NaN]);
});
