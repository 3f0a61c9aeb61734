import { computeConcordance } from "@metafactor/evaluation";
import { createInlineRunner } from "@metafactor/task";
import { expect, it } from "vitest";
import { drawCohort } from "../../../../methods/classifier/src/test/cohorts";
import { elasticNetLearner } from "./elastic-net";

const { run, load, save } = createInlineRunner();

/** Fits one study whose first ten samples have no outcome, and scores the same study. */
async function fitCohort({ values, samples, years, events }, elasticNetAlpha = 0.5) {
  const known = {
    samples: samples.slice(10),
    years: years.slice(10),
    events: Uint8Array.from(events.slice(10)),
  };
  const features = { study: "only", expression: await save(values) };
  const training = [{ features, outcomes: await save(known) }];
  const fit = await elasticNetLearner.fit({ run, seed: 1, pool: [features] }, training, {
    elasticNetAlpha,
  });
  const { risk, geneCount } = await load(await elasticNetLearner.predict(run, fit.model, features));
  const [crossFittedRisk] = await load(fit.crossFittedRisk);
  return { known, risk, geneCount, crossFittedRisk };
}

it("returns cross-fitted scores in the order of the known outcomes", async () => {
  const { known, risk, crossFittedRisk } = await fitCohort(drawCohort("signal", 130, 100, 20));
  expect(crossFittedRisk).toHaveLength(120);
  const { value } = computeConcordance(crossFittedRisk, known);
  expect(value).toBeGreaterThan(0.62);
  expect(value).toBeLessThan(computeConcordance(risk.slice(10), known).value);
});

it("selects more genes with a smaller elasticNetAlpha", async () => {
  const cohort = drawCohort("signal", 130, 100, 20);
  const [dense, sparse] = [await fitCohort(cohort, 0.05), await fitCohort(cohort, 1)];
  expect(dense.geneCount).toBeGreaterThan(sparse.geneCount);
});

it("gives every patient the same score if there is no event", async () => {
  const cohort = drawCohort("no events", 30, 5, 0);
  cohort.events.fill(0);
  const { risk, geneCount } = await fitCohort(cohort);
  expect(geneCount).toBe(0);
  expect(new Set(risk).size).toBe(1);
});
