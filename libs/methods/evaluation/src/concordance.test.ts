import * as fc from "fast-check";
import { expect, it } from "vitest";
import { computeConcordance } from "./concordance";
import { tiedCohortArbitrary } from "./test/cohorts";

it("equals the count over all pairs", async () => {
  await fc.assert(
    fc.property(tiedCohortArbitrary, ({ risk, years, events }) => {
      let [pairs, agreeing] = [0, 0];
      for (const i of risk.keys()) {
        for (const j of risk.keys()) {
          if (!events[i] || years[j] < years[i] || (years[j] === years[i] && events[j])) continue;
          pairs++;
          agreeing += (1 + Math.sign(risk[i] - risk[j])) / 2;
        }
      }
      const result = computeConcordance(risk, { years, events });
      if (pairs === 0) expect(result).toBeNull();
      else expect(result.value).toBeCloseTo(agreeing / pairs, 12);
    }),
    { seed: 1, numRuns: 500 },
  );
});
