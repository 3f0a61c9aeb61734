import { withArena } from "@metafactor/kernels";
import { createMatrixFromRows } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { expect, it } from "vitest";
import { collectCandidates, standardizeFeatures } from "../candidates";
import { searchSettings } from "../settings";
import { matchFactors, simulateOverlappingFactors } from "../test/simulated";
import { GrowingModel } from "./growing-model";

it("separates two factors initialized as their sum and difference, then makes no further rotation", () => {
  const truth = simulateOverlappingFactors({
    genes: 300,
    samples: 200,
    factors: 3,
    share: 0.2,
    seed: 1,
  });
  const [a, b, c] = truth.scores;
  withArena((arena) => {
    const candidates = collectCandidates(standardizeFeatures(truth.expression), []);
    const model = new GrowingModel(
      arena,
      candidates,
      searchSettings.parse({}),
      new RandomGenerator("mix"),
    );
    for (const sign of [1, -1]) model.addFactor(a.map((value, i) => value + sign * b[i]));
    model.addFactor(c);
    model.addGenes(Infinity);
    const fitMinCorrelation = () => {
      model.fit(100, 50);
      const rows = model.factors.map(({ scores }) => scores);
      const fitted = createMatrixFromRows(["1", "2", "3"], candidates.sampleIds, rows);
      return Math.min(...matchFactors(truth.scores, fitted).map(({ r }) => r));
    };
    expect(fitMinCorrelation()).toBeLessThan(0.85);
    expect(model.rotateMixedFactors()).toBe(true);
    expect(fitMinCorrelation()).toBeGreaterThan(0.95);
    expect(model.rotateMixedFactors()).toBe(false);
  });
});
