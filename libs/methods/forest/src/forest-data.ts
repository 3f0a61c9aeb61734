import { createLikelihood, type TrainingCohort } from "@metafactor/classifier";
import { hasTimes, sortKnownPatients } from "@metafactor/evaluation";
import type { ForestData } from "@metafactor/kernels";
import { binStandardScores, CENTER_BIN } from "./bins";

/** A study's standard scores. `events` is NaN for a sample whose outcome is unknown. */
export type Cohort = Pick<TrainingCohort, "values" | "years" | "events">;

/**
 * Pools the patients of `cohorts` on a scale that has no study effect. A time becomes its study's
 * cumulative hazard at that time, which is a censored unit exponential in every study and keeps the
 * order within it. If any study has a binary outcome, the response is the residual of each study's
 * null model instead. A gene that a study lacks is at its mean there.
 */
export function createForestData(cohorts: Cohort[], genes: string[]): ForestData {
  const patients = cohorts.flatMap((cohort) => {
    const { residuals } = createLikelihood(cohort)(new Float64Array(cohort.events.length));
    const studyBins = binStandardScores(cohort.values, genes, CENTER_BIN);
    return sortKnownPatients(cohort.values.columnIds, cohort).map((column) => {
      const [event, residual] = [cohort.events[column], residuals[column]];
      // Single precision restores the ties between events and censored times that the subtraction loses.
      const time = Math.fround(event - residual);
      return { studyBins, columnCount: residuals.length, column, event, residual, time };
    });
  });
  const isSurvival = cohorts.every(hasTimes);
  if (isSurvival) patients.sort((a, b) => a.time - b.time);
  const bins = new Uint8Array(genes.length * patients.length);
  patients.forEach(({ studyBins, columnCount, column }, index) => {
    for (let gene = 0; gene < genes.length; gene++)
      bins[gene * patients.length + index] = studyBins[gene * columnCount + column];
  });
  return {
    bins,
    responses: patients.map(({ event, residual }) => (isSurvival ? event : residual)),
    times: isSurvival ? patients.map(({ time }) => time) : undefined,
  };
}
