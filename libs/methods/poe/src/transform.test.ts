import {
  getColumn,
  computeCorrelation,
  computeMean,
  createRange,
  getRow,
  selectColumns,
  selectRows,
} from "@metafactor/matrix";
import { beforeAll, describe, expect, it } from "vitest";
import { fitTestPoe } from "./test/fit";
import { simulateMixture } from "./test/simulated";
import { transformPoe } from "./transform";

const { expression, classes } = simulateMixture(201, 120, 3);
getRow(expression, 200).fill(4);
const [trainingColumns, newColumns] = [createRange(80), createRange(40).map((i) => 80 + i)];
const training = selectColumns(expression, trainingColumns);
const getNewSamples = () => selectColumns(expression, newColumns);
let poe, parameters;
beforeAll(async () => {
  ({ poe, parameters } = await fitTestPoe(training));
});

describe("transformPoe", () => {
  it("nearly reproduces the fit on the training samples", () => {
    expect(
      computeCorrelation(transformPoe(parameters, training).values, poe.values),
    ).toBeGreaterThan(0.99);
  });

  it("recovers the classes of new samples as accurately as those of training samples", () => {
    const correlateWithClasses = (actual, columns) =>
      computeCorrelation(actual.values, selectColumns(classes, columns).values);
    expect(
      correlateWithClasses(transformPoe(parameters, getNewSamples()), newColumns),
    ).toBeGreaterThan(correlateWithClasses(poe, trainingColumns) - 0.03);
  });

  it("transforms each sample independently", () => {
    const single = transformPoe(parameters, selectColumns(getNewSamples(), [7]));
    expect(single.values).toEqual(getColumn(transformPoe(parameters, getNewSamples()), 7));
  });

  it("removes a sample's effect", () => {
    const sample = selectColumns(getNewSamples(), [0]);
    const shifted = { ...sample, values: sample.values.map((x, g) => x + 2 * parameters.scale[g]) };
    const [before, after] = [sample, shifted].map((x) => transformPoe(parameters, x).values);
    expect(computeMean(before.map((value, g) => Math.abs(value - after[g])))).toBeLessThan(0.005);
  });

  it("increases monotonically from −1 to 1, also far beyond the limits", () => {
    const steps = [-1e6, ...createRange(81).map((step) => step / 4 - 10), 1e6];
    const x = selectColumns(
      getNewSamples(),
      steps.map(() => 0),
    );
    getRow(x, 0).set(steps.map((step) => parameters.centre[0] + step * parameters.scale[0]));
    const curve = getRow(transformPoe(parameters, x), 0);
    expect(curve).toEqual(curve.toSorted());
    expect([curve[0], curve.at(-1)]).toEqual([-1, 1]);
  });

  it("matches genes by id, keeps missing values, and leaves a constant gene at 0", () => {
    const x = selectRows(getNewSamples(), createRange(201).reverse());
    x.rowIds[1] = "unknown";
    getRow(x, 0).fill(100);
    getRow(x, 2)[0] = NaN;
    const result = transformPoe(parameters, x);
    expect(result.rowIds).toEqual(x.rowIds.filter((id) => id !== "unknown"));
    expect(new Set(getRow(result, 0))).toEqual(new Set([0]));
    expect(
      createRange(result.values.length).filter((index) => Number.isNaN(result.values[index])),
    ).toEqual([40]);
    expect(
      computeCorrelation(getRow(result, 199), getRow(transformPoe(parameters, getNewSamples()), 0)),
    ).toBeGreaterThan(0.999);
  });
});

it("matches rows with duplicate ids in order, and rejects a different number of duplicates", () => {
  const createPair = (value) => Float64Array.of(value, value);
  const stored = {
    centre: Float64Array.of(0, 10),
    scale: createPair(1),
    mean: createPair(0),
    spread: createPair(1),
    overShare: createPair(0.1),
    underShare: createPair(0.1),
    overLimit: createPair(5),
    underLimit: createPair(5),
  };
  const transformRows = (genes, rowIds) =>
    transformPoe(
      { ...stored, genes },
      { rowIds, columnIds: ["s"], values: Float64Array.of(1, 9).slice(0, rowIds.length) },
    ).values;
  expect(transformRows(["a", "a"], ["a", "a"])).toEqual(transformRows(["a", "b"], ["a", "b"]));
  expect(() => transformRows(["a", "a"], ["a"])).toThrow(/2 rows called "a"/);
});
