import {
  getColumn,
  computeCorrelation,
  computeMean,
  createIndexMap,
  getRow,
} from "@metafactor/matrix";
import { describe, expect, it } from "vitest";
import { simulateStudies } from "./simulate";
import { computeAnchorCorrelations } from "./test/anchors";

const getShape = ({ expression: { rowIds, columnIds } }) => [
  rowIds.filter((id) => !id.startsWith("AFFX")).length,
  columnIds.length,
];

describe.each([
  {
    size: "small",
    factors: 8,
    anchors: 3,
    largest: 200,
    shapes: [
      [1500, 27],
      [3000, 150],
      [3000, 100],
      [1500, 120],
    ],
  },
  {
    size: "paper",
    factors: 30,
    anchors: 7,
    largest: 1000,
    shapes: [
      [19_375, 27],
      [44_592, 251],
      [44_592, 159],
      [22_296, 189],
    ],
  },
])("a $size simulation", ({ size, factors, anchors, largest: minLargestFactorSize, shapes }) => {
  const simulation = simulateStudies({ size, seed: 1 });
  const { studies, truth } = simulation;
  const { loadings } = truth;
  const members = loadings.columnIds.map((_, factor) => {
    const column = getColumn(loadings, factor);
    return loadings.rowIds.filter((_, row) => column[row] !== 0);
  });

  it("has the stated dimensions", () => {
    expect(studies.map(getShape)).toEqual(shapes);
    expect(truth.effects.columnIds).toHaveLength(8);
    expect(loadings.columnIds).toHaveLength(factors);
    expect(truth.anchors).toHaveLength(anchors);
  });

  it("has unequal factors that each share probes with an anchored one", () => {
    const anchored = new Set(members.slice(0, anchors).flat());
    const others = members.slice(anchors, -1);
    expect(others[0].length).toBeGreaterThanOrEqual(minLargestFactorSize);
    expect(others.at(-1).length).toBeLessThan(20);
    for (const probes of others) expect(probes.some((probe) => anchored.has(probe))).toBe(true);
  });

  it("has a prognostic factor of six probes, tied to the first anchor", () => {
    const { probes } = truth.prognostic;
    expect(members.at(-1).toSorted()).toEqual(probes.toSorted());
    const symbols = new Map(studies[1].features.rows);
    expect(new Set(probes.map((probe) => symbols.get(probe))).size).toBe(3);
    const getProbeRows = (matrix) =>
      probes.map((probe) => getRow(matrix, matrix.rowIds.indexOf(probe)));
    const signs = [1, 1, 1, 1, 1, -1];
    expect(getProbeRows(loadings).map((row) => Math.sign(row.at(-1)))).toEqual(signs);
    expect(getProbeRows(loadings).map((row) => Math.sign(row[0]))).toEqual(signs);
    expect(getProbeRows(truth.effects).map((row) => Math.sign(row[0]))).toEqual(signs);
    expect(probes.filter((probe) => studies[3].expression.rowIds.includes(probe))).toHaveLength(3);
  });

  it("correlates events with the prognostic factor", () => {
    const events = studies[1].samples.rows.map((row) => row[2]);
    const r = computeCorrelation(events, getColumn(truth.scores[0].scores, factors - 1));
    expect(r * Math.sqrt(events.length)).toBeGreaterThan(3);
  });

  it("gives signatures that correlate strongly but imperfectly with their factors", () => {
    const correlations = computeAnchorCorrelations(simulation);
    expect(Math.min(...correlations)).toBeGreaterThan(0.65);
    expect(Math.max(...correlations)).toBeLessThan(0.92);
  });

  it("reports loadings that equal the probes' correlations with the factors", () => {
    const { expression } = studies[2];
    const rowById = createIndexMap(expression.rowIds);
    const scores = getColumn(truth.scores[1].scores, 0);
    const errors = members[0]
      .map((probe) => rowById.get(probe))
      .filter((row) => getRow(expression, row).every(Number.isFinite))
      .map((row) =>
        Math.abs(computeCorrelation(getRow(expression, row), scores) - getRow(loadings, row)[0]),
      );
    expect(computeMean(errors)).toBeLessThan(0.1);
  });

  it("has three decimals and a few missing values", () => {
    const { values } = studies[0].expression;
    const present = values.filter(Number.isFinite);
    expect(present.every((value) => Math.round(value * 1000) / 1000 === value)).toBe(true);
    expect(present.length).toBeLessThan(values.length);
    expect(present.length).toBeGreaterThan(0.999 * values.length);
  });
});

it("depends only on the seed", () => {
  const [first, repeated, other] = [1, 1, 2].map((seed) => {
    const { studies, truth } = simulateStudies({ size: "small", seed });
    return JSON.stringify([
      studies.map(({ samples, expression }) => [samples, [...expression.values]]),
      truth.prognostic,
    ]);
  });
  expect(first === repeated).toBe(true);
  expect(first === other).toBe(false);
});
