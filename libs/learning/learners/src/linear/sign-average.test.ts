import { poolStudies, computeStandardScores } from "@metafactor/classifier";
import { expect, it } from "vitest";
import { drawCohort } from "../../../../methods/classifier/src/test/cohorts";
import { signAverageLearner } from "./sign-average";

it("gives every gene the weight 1 or -1, and each harmful gene the weight 1", () => {
  const cohort = drawCohort("signs", 400, 60, 20);
  const pool = poolStudies([{ ...cohort, values: computeStandardScores(cohort.values) }]);
  const { weights } = signAverageLearner.fitWeights(pool, {});
  expect(new Set(weights)).toEqual(new Set([1, -1]));
  const harmful = cohort.values.rowIds.slice(0, 20);
  expect(harmful.map((gene) => weights[pool.genes.indexOf(gene)])).toEqual(harmful.map(() => 1));
});
