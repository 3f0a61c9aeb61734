import { computeCorrelation, createRange, getRow, selectRows } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { describe, expect, it } from "vitest";
import { encodeNodes, forestModelSchema, scoreForest } from "./model";
import { drawCohort } from "./test/simulations";
import { fitForest } from "./train";

const createLeaf = (value) => ((value * 65_536) << 1) | 1;
/** Its left fraction is 128.5 / 512, and a standard score of 0 goes left. */
const createSplit = (gene) => (gene << 16) | (31 << 10) | (128 << 1);
const createModel = (nodes) => ({
  genes: ["a", "b"],
  weights: [0.8, -0.2],
  nodes: encodeNodes(Int32Array.from(nodes)),
  candidateCount: 1,
  minLeafSize: 1,
});
const tree = [createSplit(0), createSplit(1), createLeaf(-1), createLeaf(2), createLeaf(4)];

describe("a model of two trees", () => {
  const model = createModel([...tree, createLeaf(1)]);
  const expression = {
    rowIds: ["b", "a"],
    columnIds: ["w", "x", "y", "z"],
    values: Float64Array.of(5, 7, 5, 7, 0, 0, 1, 1),
  };

  it("averages the leaves that each sample reaches", () => {
    expect(forestModelSchema.parse(model)).toEqual(model);
    const { risk, coverage } = scoreForest(model, expression);
    expect([...risk, coverage]).toEqual([0, 1.5, 2.5, 2.5, 1]);
  });

  it("weights both children of a split on an absent or constant gene", () => {
    const constant = structuredClone(expression);
    getRow(constant, 1).fill(3);
    const fraction = 128.5 / 512;
    const expected = [-1, 2, -1, 2].map((left) => (fraction * left + (1 - fraction) * 4 + 1) / 2);
    for (const input of [selectRows(expression, [0]), constant]) {
      const { risk, coverage } = scoreForest(model, input);
      expect([...risk]).toEqual(expected);
      expect(coverage).toBeCloseTo(0.04 / 0.68);
    }
  });
});

it.each([
  ["no trees", createModel([])],
  ["a truncated tree", createModel(tree.slice(0, -1))],
  ["a final split", createModel([...tree, createSplit(0)])],
  ["a gene index out of range", createModel(tree.with(1, createSplit(2)))],
  ["a gene index with its top bit set", createModel(tree.with(1, createSplit(65_535)))],
  ["a partial node", { ...createModel(tree), nodes: "AQAAAAE=" }],
  ["invalid Base64", { ...createModel(tree), nodes: "A?" }],
  ["too few weights", { ...createModel(tree), weights: [1] }],
])("rejects a model with %s", (_, model) => {
  expect(forestModelSchema.safeParse(model).success).toBe(false);
});

it("has a coverage that follows the r² between the scores with and without some genes", () => {
  const simulation = { signal: "linear", geneCount: 40 };
  const settings = { treeCount: 60, candidateCount: 7, minLeafSize: 10 };
  const training = drawCohort("training", 400, simulation);
  const model = fitForest([training], settings, new RandomGenerator("1"));
  const { values } = drawCohort("test", 200, simulation);
  const { risk } = scoreForest(model, values);
  // Genes 0 to 2 are prognostic, in descending order of effect.
  for (const [start, end] of [
    [0, 20],
    [1, 40],
    [3, 40],
  ]) {
    const partial = scoreForest(model, selectRows(values, createRange(end).slice(start)));
    const rSquared = computeCorrelation(partial.risk, risk) ** 2;
    expect(partial.coverage).toBeLessThan(rSquared + 0.05);
    expect(partial.coverage).toBeGreaterThan(rSquared - 0.25);
  }
  expect(scoreForest(model, selectRows(values, createRange(9))).coverage).toBe(0);
});
