import * as fc from "fast-check";
import { expect, it } from "vitest";
import { drawSparsityPattern, orderGenesByMembership } from "./sparsity-pattern";
import { testCanvas } from "./test/canvas";

const createFigure = (bands) =>
  drawSparsityPattern(
    {
      bands: bands.map((signs, band) => ({ name: `F${band}`, signs })),
      key: ["up", "down"],
      label: "Genes",
    },
    testCanvas,
  );
const getOutlines = (figure) =>
  [...figure.querySelectorAll("path[fill]")].map((path) => path.getAttribute("d"));
const createRandomBands = (count, genes, zeros) =>
  Array.from({ length: count }, (_, seed) =>
    fc.sample(fc.noBias(fc.constantFrom(1, -1, ...Array(zeros).fill(0))), { numRuns: genes, seed }),
  );

it("orders genes by the first band that has them, and omits those in none", () => {
  expect(
    orderGenesByMembership([
      [0, -1, 0, 1, 1],
      [1, 0, 0, 0, -1],
    ]),
  ).toEqual([4, 3, 1, 0]);
});

it("draws a rectangle for each run of genes", () => {
  expect(
    getOutlines(
      createFigure([
        [1, 0, 1, -1],
        [0, 1, 0, 1],
      ]),
    ),
  ).toEqual(["M0 0H2v8H0z", "M2 0H3v8H2z", "M2 0H4v8H2z"]);
});

it("still shows one gene among 20,000", () => {
  const singleGene = new Int8Array(20_000).fill(-1, 0, 1);
  expect(getOutlines(createFigure([new Int8Array(20_000).fill(1), singleGene]))).toEqual([
    "M0 0H500v8H0z",
    "M0 7H1v1H0z",
  ]);
});

it.each([
  [8, 20_000, 4],
  [50, 500, 18],
])("stays small for %i bands of %i genes without structure", (count, genes, zeros) => {
  expect(createFigure(createRandomBands(count, genes, zeros)).outerHTML.length).toBeLessThan(
    70_000,
  );
});
