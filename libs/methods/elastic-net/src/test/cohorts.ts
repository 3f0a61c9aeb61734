import { createMatrixFromRows, createRange, standardizeRows } from "@metafactor/matrix";
import { drawCohort } from "../../../classifier/src/test/cohorts";
import reference from "./reference.json";

export { computeMaxAbsDifference } from "../../../classifier/src/test/cohorts";
export { reference };

/** The studies of tools/reference/elastic-net.R. */
export const referenceCohorts = [1, 2, 3].map((study) => {
  const selectStudy = (values) => values.filter((_, i) => reference.study[i] === study);
  const genes = createRange(reference.genes.length).slice(study === 2 ? 3 : 0);
  return {
    values: createMatrixFromRows(
      genes.map((gene) => `g${String(gene).padStart(2, "0")}`),
      selectStudy(createRange(reference.study.length)).map(String),
      genes.map((gene) => selectStudy(reference.genes[gene])),
    ),
    years: Float64Array.from(selectStudy(reference.years)),
    events: Float64Array.from(selectStudy(reference.events)),
    folds: selectStudy(reference.fold),
  };
});

export const toBinaryCohort = (cohort) => ({ ...cohort, years: cohort.years.map(() => NaN) });

export function drawStandardizedCohort(stream, patientCount, geneCount, prognosticCount) {
  const { values, years, events } = drawCohort(stream, patientCount, geneCount, prognosticCount);
  return {
    values: standardizeRows(values),
    years,
    events,
    folds: createRange(patientCount).map((patient) => patient % 5),
  };
}
