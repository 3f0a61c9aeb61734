import * as fc from "fast-check";
import { expect, it } from "vitest";
import { countBelow, computeRanks, argsortByMagnitude } from "./ranks";

it("counts the values below a number, including ties and numbers out of range", async () => {
  const values = fc.array(fc.integer({ min: -5, max: 5 }), { maxLength: 40 });
  const property = fc.property(values, fc.integer({ min: -6, max: 6 }), (numbers, value) => {
    const expected = numbers.filter((other) => other < value).length;
    expect(countBelow(Float64Array.from(numbers).sort(), value)).toBe(expected);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

it("gives ties their mean rank", () => {
  expect([...computeRanks(Float64Array.of(5, NaN, -0, 0, 9, 5, 5))]).toEqual([
    3,
    NaN,
    0.5,
    0.5,
    5,
    3,
    3,
  ]);
});

it("sorts indices by descending magnitude, stably, omitting zeros", () => {
  expect(argsortByMagnitude([1, 0, -3, 3, -0, 2])).toEqual([2, 3, 5, 0]);
});
