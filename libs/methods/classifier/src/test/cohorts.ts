import { createMatrixFromRows, createRange } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { classifyPatientOutcomes } from "../patients";
import reference from "./reference.json";

export { reference };

export function createCohort(rows, years, events) {
  const samples = years.map((_, i) => `s${i}`);
  const genes = rows.map((_, gene) => `g${String(gene).padStart(3, "0")}`);
  return {
    ...classifyPatientOutcomes(samples, { samples, years, events }, 3),
    values: createMatrixFromRows(genes, samples, rows),
  };
}

/** The studies of tools/reference/classifier.R. */
export const referenceCohorts = [1, 2, 3].map((study) => {
  const selectStudy = (values) => values.filter((_, i) => reference.study[i] === study);
  return createCohort(
    reference.genes.map(selectStudy),
    selectStudy(reference.years),
    selectStudy(reference.events),
  );
});

/** Simulates a cohort in which the first `prognostic` genes correlate with the log hazard. */
export function drawCohort(stream, patients, genes, prognostic, shape = (x) => x) {
  const random = new RandomGenerator(stream);
  const risks = createRange(patients).map(() => random.drawNormal());
  const times = risks.map((risk) => -8 * Math.log(random.drawUniform()) * Math.exp(-risk));
  return createCohort(
    createRange(genes).map((gene) =>
      risks.map((risk) => shape(random.drawNormal() + (gene < prognostic ? 0.7 * risk : 0))),
    ),
    times.map((time) => Math.min(time, 5)),
    times.map((time) => Number(time < 5)),
  );
}

export const computeMaxAbsDifference = (actual, expected) =>
  actual.length === expected.length
    ? Math.max(...Array.from(actual, (value, i) => Math.abs(value - expected[i])))
    : Infinity;
