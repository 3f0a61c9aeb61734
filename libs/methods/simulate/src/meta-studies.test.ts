import { computeCorrelation, getRow } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { expect, it } from "vitest";
import { drawMetaStudies } from "./meta-studies";
import { dimensionsBySize } from "./sizes";

const { studies, modules } = drawMetaStudies(
  dimensionsBySize.paper.meta,
  new RandomGenerator("meta"),
);

it("has the dimensions of Shen et al., and genes that only some studies measure", () => {
  expect(studies.map(({ expression }) => expression.columnIds.length)).toEqual([58, 78, 98, 71]);
  const sets = studies.map(({ expression }) => new Set(expression.rowIds));
  expect([...sets[0]].filter((gene) => sets.every((set) => set.has(gene)))).toHaveLength(2555);
  expect(Math.min(...sets.map(({ size }) => size))).toBeGreaterThan(3000);
});

it("correlates relapse positively with node status", () => {
  const plan = { ...dimensionsBySize.small.meta, patients: [2000] };
  const { rows } = drawMetaStudies(plan, new RandomGenerator("nodes")).studies[0].samples;
  expect(
    computeCorrelation(
      rows.map((row) => row[2]),
      rows.map((row) => row[3]),
    ),
  ).toBeGreaterThan(0.12);
});

it("correlates relapse with the first module's genes, in the directions of their loadings", () => {
  const [{ genes, loadings }] = modules;
  for (const { expression, samples } of studies) {
    const relapses = samples.rows.map((row) => row[2]);
    const rows = genes.map((gene) => expression.rowIds.indexOf(gene));
    const effects = rows
      .filter((row) => row >= 0)
      .map((row) => computeCorrelation(getRow(expression, row), relapses));
    expect(
      computeCorrelation(
        effects,
        loadings.filter((_, index) => rows[index] >= 0),
      ),
    ).toBeGreaterThan(0.3);
  }
});
