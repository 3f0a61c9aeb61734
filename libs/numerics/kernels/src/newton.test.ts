import * as fc from "fast-check";
import { expect, it } from "vitest";
import { withArena } from "./arena";
import { RowSubset } from "./newton";

it("matches naive sums for any shape and subset", async () => {
  const subsets = fc.array(fc.nat(11), { minLength: 1, maxLength: 11, size: "max" });
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 30 }), subsets, (samples, rows) => {
      withArena((arena) => {
        const values = Float64Array.from({ length: 12 * samples }, (_, i) => Math.sin(i * i));
        const block = arena.allocateBlock64(12, samples).write(values);
        const coefficients = rows.map((_, j) => Math.cos(j) / 2);
        const subset = new RowSubset(block);
        subset.resize(rows.length);
        subset.rows.set(rows);
        subset.coefficients.set(coefficients);
        subset.combineRows();
        const total = subset.exponentiate();
        subset.computeCrossProducts();

        const z = rows.map((row) => block.getRow(row));
        const weights = z[0].map((_, i) =>
          Math.exp(z.reduce((sum, row, j) => sum + coefficients[j] * row[i], 0)),
        );
        expect(total).toBeCloseTo(
          weights.reduce((a, b) => a + b),
          10,
        );
        for (let j = 0; j < z.length; j++) {
          for (let k = 0; k <= j; k++) {
            const expected = weights.reduce(
              (sum, weight, i) => sum + weight * z[j][i] * z[k][i],
              0,
            );
            expect(subset.products[j * z.length + k]).toBeCloseTo(expected, 10);
          }
        }
      });
    }),
    { seed: 1 },
  );
});

it("exponentiates to 14 digits, and stays finite and positive beyond the range", () => {
  withArena((arena) => {
    const inputs = Array.from({ length: 10_001 }, (_, i) => (i - 5000) * 0.1413);
    const subset = new RowSubset(arena.allocateBlock64(1, inputs.length + 2));
    subset.weights.set([...inputs, -1e300, 1e300]);
    subset.exponentiate();
    const errors = inputs.map((x, i) => Math.abs(subset.weights[i] / Math.exp(x) - 1));
    expect(Math.max(...errors)).toBeLessThan(1e-14);
    expect(subset.weights.at(-2) / Math.exp(-708)).toBeCloseTo(1, 12);
    expect(subset.weights.at(-1) / Math.exp(708)).toBeCloseTo(1, 12);
  });
});
