import { expect, it } from "vitest";
import { getWarningFlags } from "./warning-flags";

const fits = (...states) => states.map((converged) => ({ convergence: { converged } }));

it("marks a list if its factor is unstable, or any fit under it has not converged", () => {
  expect(getWarningFlags(fits(true), { stability: 0.5 })).toEqual([]);
  expect(getWarningFlags(fits(true), { stability: null })).toEqual([]);
  expect(getWarningFlags(fits(true, false), { stability: 0.25 })).toEqual([
    "unstable",
    "unconverged",
  ]);
});
