import { createMatrixFromRows, createRange } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { createGeneSource, createScoreHeatMap } from "./detail-heat-map";

/** `genes` maps each symbol to its probe and its values. */
function source(samples, genes) {
  const symbols = Object.keys(genes);
  const [features, rows] = [0, 1].map((part) => symbols.map((symbol) => genes[symbol][part]));
  return createGeneSource({ features, symbols }, createMatrixFromRows(symbols, samples, rows));
}

it("orders samples by score, and finds a gene by its symbol where its id means another", () => {
  const sources = new Map([
    ["a", source(["a1", "a2", "a3"], { UP: ["1", [30, 10, 20]], DOWN: ["2", [1, 3, 2]] })],
    ["b", source(["b1", "b2"], { OTHER: ["1", [9, 0]], UP: ["2", [0, 9]] })],
  ]);
  const map = createScoreHeatMap(
    {
      studies: ["a", "b"],
      loadings: { features: ["2", "1"], symbols: ["DOWN", "UP"], weights: [-2, 1] },
      scores: [
        { study: "a", samples: ["a3", "a2", "a1"], values: [5, 4, 6] },
        { study: "b", samples: ["b1", "b2"], values: [100, 200] },
        { study: "elsewhere", samples: ["c1"], values: [0] },
      ],
    },
    sources,
  );
  expect(map.samples).toEqual(["a2", "b1", "a3", "b2", "a1"]);
  expect(map.genes).toEqual([
    { name: "UP", weight: 1, values: [-1, -0.71, 0, 0.71, 1] },
    { name: "DOWN", weight: -2, values: [1, null, 0, null, -1] },
  ]);
});

it("stays small for a large study and a long list, and is absent for an empty one", () => {
  const samples = createRange(3000).map(String);
  const names = createRange(40).map((gene) => `G${gene}`);
  const genes = Object.fromEntries(names.map((name) => [name, [name, createRange(3000)]]));
  const sources = new Map([["a", source(samples, genes)]]);
  const createHeatMap = (features) =>
    createScoreHeatMap(
      {
        studies: ["a"],
        loadings: { features, symbols: features, weights: createRange(features.length) },
        scores: [{ study: "a", samples, values: createRange(3000) }],
      },
      sources,
    );
  const map = createHeatMap(names);
  expect(JSON.stringify(map).length).toBeLessThan(30_000);
  expect(map.counts.reduce((a, b) => a + b)).toBe(3000);
  expect(map.genes[0]).toEqual({ name: "G39", weight: 39, values: map.scores });
  expect(createHeatMap([])).toBeNull();
});
