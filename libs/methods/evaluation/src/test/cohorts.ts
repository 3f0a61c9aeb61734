import * as fc from "fast-check";
import { expect } from "vitest";

export { default as referenceResults } from "./reference.json";

/** Asserts that each number in `expected` is matched to a relative tolerance of 1e-8. */
export function expectRelativelyClose(actual, expected) {
  for (const [key, value] of Object.entries(expected)) {
    expect(Math.abs(actual[key] - value), key).toBeLessThanOrEqual(1e-8 * Math.abs(value));
  }
}

/** An arbitrary for small cohorts with many ties. */
export const tiedCohortArbitrary = fc
  .array(fc.tuple(fc.integer({ min: -3, max: 3 }), fc.nat(5), fc.nat(1)), { maxLength: 14 })
  .map((patients) => {
    const [risk, years, events] = [0, 1, 2].map((field) =>
      patients.map((patient) => patient[field]),
    );
    return { risk, years, events };
  });
