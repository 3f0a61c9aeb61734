import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { withArena } from "./arena";
import {
  addOuterProduct,
  centerRows,
  sumColumnSquares,
  computeCrossProduct,
  computeProduct,
  shearProducts,
} from "./products";

const size = fc.integer({ min: 1, max: 45 });
const createIndices = (length) => [...Array(length).keys()];
const sumTerms = (length, term) => createIndices(length).reduce((sum, k) => sum + term(k), 0);
/** A third of the values are zero, which `computeProduct` skips. */
const fillBlock = (block, phase) =>
  block.write(
    createIndices(block.rows * block.columns).map((i) =>
      (i * i) % 3 ? Math.sin(i * i + phase) : 0,
    ),
  );
const computeProductError = (out, computeExpected) =>
  Math.max(
    ...out
      .read()
      .map((x, index) =>
        Math.abs(x - computeExpected(Math.floor(index / out.columns), index % out.columns)),
      ),
  );

describe.each([
  ["allocateBlock32", 1e-5],
  ["allocateBlock64", 1e-13],
])("in a %s", (kind, tolerance) => {
  it("both products match naive double-precision sums, for any shape", async () => {
    const property = fc.property(size, size, size, (rows, inner, columns) =>
      withArena((arena) => {
        const a = fillBlock(arena[kind](rows, inner), 1);
        const b = fillBlock(arena[kind](columns, inner), 2);
        const c = fillBlock(arena[kind](inner, columns), 3);
        const out = arena[kind](rows, columns);
        computeCrossProduct(out, a, b);
        const computeExpectedCross = (i, j) =>
          sumTerms(inner, (k) => a.getRow(i)[k] * b.getRow(j)[k]);
        expect(computeProductError(out, computeExpectedCross)).toBeLessThan(tolerance);
        computeProduct(out, a, c);
        const computeExpectedProduct = (i, j) =>
          sumTerms(inner, (k) => a.getRow(i)[k] * c.getRow(k)[j]);
        expect(computeProductError(out, computeExpectedProduct)).toBeLessThan(tolerance);
      }),
    );
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });
});

it("the Gram matrix, column sums of squares and sheared Gram matrix match naive sums", async () => {
  const property = fc.property(size, size, fc.nat(), (rows, columns, sourceSeed) =>
    withArena((arena) => {
      const [a, out] = [
        fillBlock(arena.allocateBlock32(rows, columns), 1),
        arena.allocateBlock32(rows, rows),
      ];
      const computeExpected = (i, j) => sumTerms(columns, (k) => a.getRow(i)[k] * a.getRow(j)[k]);
      computeCrossProduct(out, a, a);
      expect(computeProductError(out, computeExpected)).toBeLessThan(1e-5);
      const squares = arena.allocateBlock32(1, columns).write(sumColumnSquares(a));
      expect(
        computeProductError(squares, (_, k) => sumTerms(rows, (i) => a.getRow(i)[k] ** 2)),
      ).toBeLessThan(1e-5);

      const [source, weights] = [sourceSeed % rows, fillBlock(arena.allocateBlock32(1, rows), 2)];
      weights.values[source] = 0;
      addOuterProduct(a, weights, a.slice(source, source + 1));
      shearProducts(out, weights, source);
      expect(computeProductError(out, computeExpected)).toBeLessThan(1e-4);
    }),
  );
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

it("centres rows, and leaves their padding zero", () => {
  withArena((arena) => {
    const block = arena.allocateBlock32(2, 3).write([1, 2, 6, 0, 0, -3]);
    centerRows(block);
    expect([...block.values]).toEqual([-2, -1, 3, 0, 1, 1, -2, 0]);
  });
});

it("throws on mismatched shapes", () => {
  withArena((arena) => {
    const block = arena.allocateBlock32(2, 3);
    expect(() => computeProduct(block, block, block)).toThrow("shapes");
  });
});
