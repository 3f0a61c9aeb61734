import { expect, it } from "vitest";
import { applyLog2Transform } from "./transform";

it("adds 1 only if some value is below 1", () => {
  const [intensities, counts] = [Float64Array.of(1, 1024, NaN), Float64Array.of(0, 1023)];
  expect([
    applyLog2Transform({ values: intensities }),
    applyLog2Transform({ values: counts }),
  ]).toEqual([0, 1]);
  expect([...intensities, ...counts]).toEqual([0, 10, NaN, 0, 10]);
});
