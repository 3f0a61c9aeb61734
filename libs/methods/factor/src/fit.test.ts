import { createRange, getRow, getRows, selectColumns } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { describe, expect, it } from "vitest";
import {
  fitTestFactors,
  matchFactors,
  drawNormals,
  simulateOverlappingFactors,
  simulateExpression,
  searchTestFactors,
} from "./test/simulated";

describe("a fit with founders", () => {
  it("recovers three clusters, starting from one cluster per sample", async () => {
    const random = new RandomGenerator("clusters");
    const scores = [
      [-1.5, 0, 1.5],
      [1, -2, 1],
    ].map((centers) => createRange(150).map((sample) => centers[sample % 3]));
    const loadings = [[1], [0, 1], ...createRange(198).map(() => drawNormals(random, 2))];
    const { dirichlet } = await fitTestFactors(
      simulateExpression(loadings, scores, 0.5, random),
      2,
      { maxSweeps: 2000 },
    );
    expect(dirichlet.clusters).toBeCloseTo(3, 0);
  });

  it("gives each founder a positive loading on its factor, and none on later ones", async () => {
    const { expression } = simulateOverlappingFactors({
      genes: 40,
      samples: 60,
      factors: 3,
      share: 0.6,
      seed: 1,
    });
    const { loadings, dirichlet } = await fitTestFactors(expression, 3, {
      gaussian: true,
      maxSweeps: 400,
    });
    for (const founder of createRange(3)) {
      const [founderLoading, ...laterLoadings] = getRow(loadings, founder).subarray(founder);
      expect(founderLoading).toBeGreaterThan(0);
      expect(laterLoadings).toEqual(laterLoadings.map(() => 0));
    }
    expect(dirichlet).toBeNull();
  });

  it("rejects more factors than the data can support, and too few samples", async () => {
    const { expression } = simulateOverlappingFactors({
      genes: 40,
      samples: 12,
      factors: 1,
      share: 1,
      seed: 1,
    });
    await expect(fitTestFactors(expression, 7)).rejects.toThrow("Ask for 1 to 6.");
    await expect(fitTestFactors(selectColumns(expression, createRange(9)), 1)).rejects.toThrow(
      "at least 10",
    );
  });
});

describe("a search", () => {
  it("finds all of 30 overlapping factors, with few false loadings", async () => {
    const truth = simulateOverlappingFactors({
      genes: 500,
      samples: 251,
      factors: 30,
      share: 0.1,
      seed: 1,
    });
    const result = await searchTestFactors(truth.expression, ["g0"], { restarts: 3 });
    const matched = matchFactors(truth.scores, result.scores);
    expect(result.factors).toHaveLength(30);
    expect(Math.min(...matched.map(({ r }) => r))).toBeGreaterThan(0.9);

    const selectedLoadings = getRows(result.probability).flatMap((row, index) => {
      const trueLoadings = truth.loadings[Number(result.probability.rowIds[index].slice(1))];
      return trueLoadings.filter((_, factor) => row[matched[factor].factor] > 0.95);
    });
    expect(selectedLoadings.length).toBeGreaterThan(1300);
    expect(
      selectedLoadings.filter((loading) => loading === 0).length / selectedLoadings.length,
    ).toBeLessThan(0.05);
  });

  it.each([[["g0"]], [[]]])(
    "finds modules that are independent of the anchors %j",
    async (anchors) => {
      const random = new RandomGenerator("unrelated");
      const scores = createRange(4).map(() => drawNormals(random, 120));
      const loadings = createRange(300).map((gene) =>
        createRange(4).map((k) => +(Math.floor(gene / 12) === k)),
      );
      const settings = { restarts: 2, gaussian: true, maxSweeps: 1000 };
      const result = await searchTestFactors(
        simulateExpression(loadings, scores, 1, random),
        anchors,
        settings,
      );
      expect(result.factors.map(({ size }) => size)).toEqual([12, 12, 12, 12]);
    },
  );

  it("adds no factor and no gene on pure noise", async () => {
    const { expression } = simulateOverlappingFactors({
      genes: 2000,
      samples: 100,
      factors: 1,
      share: 0,
      seed: 1,
    });
    const { factors, loadings } = await searchTestFactors(expression, ["g0", "g1"]);
    expect(factors.map(({ founder }) => founder)).toEqual(["g0", "g1"]);
    expect(loadings.rowIds).toEqual(["g0", "g1"]);
    for (const factor of factors) expect(factor).toMatchObject({ tooSmall: true, label: null });
    await expect(searchTestFactors(expression, [], { restarts: 2 })).rejects.toThrow(
      "agree on no group",
    );
  });

  it("finds a six-gene module weakly correlated with the anchor, although a larger module exceeds maxVariables", async () => {
    const random = new RandomGenerator("small module");
    const scores = createRange(2).map(() => drawNormals(random, 250));
    const loadings = [
      ...createRange(800).map(() => [0.4 + random.drawUniform()]),
      ...createRange(6).map(() => [0.45, 1.2]),
      ...createRange(2000).map(() => []),
    ];
    const settings = { restarts: 2, maxVariables: 60, gaussian: true, maxSweeps: 1000 };
    const result = await searchTestFactors(
      simulateExpression(loadings, scores, 0.6, random),
      ["g0"],
      settings,
    );
    expect(result.factors).toMatchObject([{ label: "g0" }, { size: 6, stability: 1 }]);
    expect(matchFactors(scores, result.scores)[1].r).toBeGreaterThan(0.9);
  });

  it.each([
    [["absent"], "is neither a signature nor"],
    [["g1", "g1"], "is named twice"],
  ])("rejects the anchors %s", async (anchors, message) => {
    const { expression } = simulateOverlappingFactors({
      genes: 20,
      samples: 20,
      factors: 1,
      share: 1,
      seed: 1,
    });
    await expect(searchTestFactors(expression, anchors)).rejects.toThrow(message);
  });
});
