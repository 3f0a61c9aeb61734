import { computeConcordance } from "@metafactor/evaluation";
import { computeMean, createRange } from "@metafactor/matrix";
import { createInlineRunner } from "@metafactor/task";
import { expect, it } from "vitest";
import { drawCohort } from "../../../../methods/classifier/src/test/cohorts";
import { signAverageLearner } from "./sign-average";

it.each([1, 4])("cross-fits %i studies of noise without overfitting", async (studyCount) => {
  const { run, load, save } = createInlineRunner();
  const cohorts = createRange(studyCount).map((study) =>
    drawCohort(`noise ${study}`, 200 / studyCount, 300, 0),
  );
  const training = await Array.fromAsync(cohorts, async ({ values, years, events }) => ({
    features: { expression: await save(values) },
    outcomes: await save({ samples: values.columnIds, years, events }),
  }));
  const scores = await load((await signAverageLearner.fit({ run }, training, {})).crossFittedRisk);
  const concordances = cohorts.map(
    (cohort, study) => computeConcordance(scores[study], cohort).value,
  );
  expect(Math.abs(computeMean(concordances) - 0.5)).toBeLessThan(0.1);
});
