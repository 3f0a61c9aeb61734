import { expect, test } from "vitest";
import { fitLinearCost } from "./cost";

test("extrapolation counts start-up once, and never scales memory", async () => {
  const costModel = await fitLinearCost([10, 50], async (steps) => ({
    cpuSeconds: 3 + 0.5 * steps,
    wallSeconds: 4 + steps,
    peakBytes: 1000 + steps,
  }));
  expect(costModel.step.cpuSeconds).toBeCloseTo(0.5);
  expect(costModel.extrapolate(1000)).toEqual({
    cpuSeconds: expect.closeTo(503),
    wallSeconds: expect.closeTo(1004),
    peakBytes: 1050,
    extrapolated: true,
  });
});
