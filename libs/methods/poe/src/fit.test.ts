import {
  computeCorrelation,
  createMatrixFromRows,
  computeMean,
  createRange,
  getRow,
  getRows,
  selectColumns,
} from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { beforeAll, describe, expect, it } from "vitest";
import { fitTestPoe } from "./test/fit";
import { simulateMixture } from "./test/simulated";

const toMatrix = (rows) =>
  createMatrixFromRows(
    rows.map((_, g) => `g${g}`),
    createRange(rows[0].length).map((i) => `s${i}`),
    rows,
  );

describe("on data from the model", () => {
  const { expression, classes } = simulateMixture(500, 98);
  let result;
  beforeAll(async () => {
    result = await fitTestPoe(expression);
  });

  it("converges, with every limit at least three standard deviations from the mean", () => {
    expect(result.convergence.converged).toBe(true);
    const { spread: sd, overLimit, underLimit } = result.parameters;
    expect(sd.every((value, g) => Math.min(overLimit[g], underLimit[g]) >= 3 * value)).toBe(true);
  });

  it.each(createRange(10).map((bin) => [(bin - 5) / 5]))(
    "is calibrated from %f to 0.2 above",
    (lowerBound) => {
      const { values } = result.poe;
      const indices = createRange(values.length).filter(
        (index) => values[index] >= lowerBound && values[index] <= lowerBound + 0.2,
      );
      expect(indices.length).toBeGreaterThan(200);
      const [predicted, actual] = [values, classes.values].map((array) =>
        computeMean(indices.map((index) => array[index])),
      );
      const error = Math.sqrt((Math.abs(predicted) * (1 - Math.abs(predicted))) / indices.length);
      expect(Math.abs(actual - predicted)).toBeLessThan(0.01 + 3 * error);
    },
  );

  it("has a lower mean squared error than metaArray", () => {
    // On this matrix, metaArray 1.69 gives 0.1142 and 0.1143 by MCMC, and 0.1244 by EM.
    const errors = result.poe.values.map((value, index) => (value - classes.values[index]) ** 2);
    expect(computeMean(errors)).toBeLessThan(0.1142);
  });

  it("is invariant to scale, and nearly invariant to the seed", async () => {
    const scaled = { ...expression, values: expression.values.map((value) => 1000 * value - 5e6) };
    const { poe } = await fitTestPoe(scaled, { seed: 2 });
    expect(
      computeMean(poe.values.map((value, index) => Math.abs(value - result.poe.values[index]))),
    ).toBeLessThan(0.005);
  });
});

it("keeps known normal samples in the middle class, in any column order", async () => {
  const { expression, classes } = simulateMixture(101, 50, 2, 15);
  const order = new RandomGenerator("order").shuffle(createRange(50));
  const normals = expression.columnIds.slice(0, 15);
  const { poe } = await fitTestPoe(selectColumns(expression, order), { normals });
  const restored = selectColumns(
    poe,
    createRange(50).map((i) => order.indexOf(i)),
  );
  expect(new Set(selectColumns(restored, createRange(15)).values)).toEqual(new Set([0]));
  expect(computeCorrelation(restored.values, classes.values)).toBeGreaterThan(0.6);
});

it("attributes a shifted sample to its sample effect, and a single outlier to expression", async () => {
  const random = new RandomGenerator("bright");
  const rows = createRange(200).map(() =>
    createRange(40).map((i) => random.drawNormal() + (i === 0 ? 4 : 0)),
  );
  rows[0][1] = -15;
  const { poe } = await fitTestPoe(toMatrix(rows), { maxSweeps: 200 });
  expect(computeMean(getRows(poe).map((row) => row[0]))).toBeLessThan(0.05);
  expect(poe.values[1]).toBeLessThan(-0.99);
});

describe("degenerate data give finite probabilities", () => {
  const random = new RandomGenerator("awkward");
  const createGenes = (count, samples, drawValue) =>
    createRange(count).map(() => createRange(samples).map(drawValue));
  const createDegenerateGenes = (samples) => [
    ...createGenes(1, samples, () => 0.1),
    ...createGenes(1, samples, (i) => 5 + (i === 0 ? 1e-9 : 0)),
    ...createGenes(3, samples, () => random.drawInteger(3)),
    ...createGenes(3, samples, () => (random.drawUniform() < 0.9 ? 0 : 1 + random.drawGamma(1))),
  ];
  it.each([
    [
      "among ordinary genes",
      [...createDegenerateGenes(60), ...createGenes(40, 60, () => random.drawNormal())],
    ],
    ["alone", createDegenerateGenes(60)],
    [
      "in 2 samples",
      [...createDegenerateGenes(2), ...createGenes(20, 2, () => random.drawNormal())],
    ],
    [
      "in 3 samples",
      [...createDegenerateGenes(3), ...createGenes(20, 3, () => random.drawNormal())],
    ],
    ["with one gene that varies", createDegenerateGenes(30).slice(0, 2)],
  ])("%s", async (_, rows) => {
    const { poe, parameters } = await fitTestPoe(toMatrix(rows), { maxSweeps: 300 });
    expect(poe.values.every((value) => Math.abs(value) <= 1)).toBe(true);
    expect(new Set(getRow(poe, 0))).toEqual(new Set([0]));
    const numbers = Object.values(parameters).filter((values) => values instanceof Float64Array);
    expect(numbers.map((values) => values.every(Number.isFinite))).toEqual(Array(8).fill(true));
  });
});

it.each([
  [
    [
      [1, 1],
      [2, 2],
    ],
    [],
    /No gene varies/,
  ],
  [[[1], [2]], [], /No gene varies/],
  [
    [
      [1, 2],
      [2, NaN],
    ],
    [],
    /"g1" has no finite value in sample "s1"/,
  ],
  [[[1, 2]], ["s0", "s1"], /Every sample is marked as normal/],
])("rejects %j with normals %j", async (rows, normals, message) => {
  await expect(fitTestPoe(toMatrix(rows), { normals })).rejects.toMatchObject({
    code: "input",
    message: expect.stringMatching(message),
  });
});
