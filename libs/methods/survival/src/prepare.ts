import { createInputError } from "@metafactor/errors";
import {
  computeMean,
  createRange,
  getRows,
  computeStandardDeviation,
  computeSum,
  hasVariation,
} from "@metafactor/matrix";
import type { SurvivalData } from "./types";
import type { Stratum } from "./weibull";

export interface PreparedSurvivalData {
  /** The mean and standard deviation of every candidate. A constant candidate has `spread` 0. */
  scales: { centre: number; spread: number }[];
  /** The indices of the non-constant candidates. */
  varying: number[];
  /**
   * One stratum per study, with standardized candidates and positive times in units of `timeScale`
   * years.
   */
  strata: (Stratum & { patients: number[]; timeScale: number })[];
}

export function prepareSurvivalData(
  data: SurvivalData,
  chosenScale: number | undefined,
): PreparedSurvivalData {
  checkSurvivalData(data);
  const rows = getRows(data.candidates);
  const scales = rows.map((row) =>
    hasVariation(row)
      ? { centre: computeMean(row), spread: computeStandardDeviation(row) }
      : { centre: row[0], spread: 0 },
  );
  const varying = scales.flatMap(({ spread: sd }, index) => (sd > 0 ? [index] : []));
  const standardized = varying.map((index) => {
    const { centre: center, spread: sd } = scales[index];
    return rows[index].map((value) => (value - center) / sd);
  });

  const allPatients = createRange(data.years.length);
  const getStudy = (patient: number) => data.studies?.[patient];
  const strata = [...new Set(allPatients.map(getStudy))].map((study) => {
    const patients = allPatients.filter((patient) => getStudy(patient) === study);
    const selectPatients = (values: ArrayLike<number>) =>
      Float64Array.from(patients, (i) => values[i]);
    const [years, events] = [selectPatients(data.years), selectPatients(data.events)];
    checkOutcomes(years, events);
    const minPositiveTime = years.reduce(
      (minimum, time) => (time > 0 ? Math.min(minimum, time) : minimum),
      Infinity,
    );
    const positive = years.map((time) => time || minPositiveTime / 2);
    const timeScale = chosenScale ?? computeSum(positive) / computeSum(events);
    const times = positive.map((time) => time / timeScale);
    return { patients, covariates: standardized.map(selectPatients), times, events, timeScale };
  });
  return { scales, varying, strata };
}

function checkSurvivalData({ candidates, years, events }: SurvivalData): void {
  const patients = candidates.columnIds;
  if (years.length !== patients.length || events.length !== patients.length) {
    throw new RangeError("years and events must have one element per column of candidates.");
  }
  patients.forEach((patient, i) => {
    if (years[i] >= 0 && years[i] < Infinity && (events[i] === 0 || events[i] === 1)) return;
    throw createInputError({
      message: `Patient ${patient} has the time ${years[i]} and the status ${events[i]}.`,
      remedy: "Give a time of zero or more and a status of 0 or 1, or exclude the patient.",
    });
  });
  checkOutcomes(years, events);
  getRows(candidates).forEach((row, index) => {
    const missingIndex = row.findIndex((value) => !Number.isFinite(value));
    if (missingIndex < 0) return;
    throw createInputError({
      message: `The covariate ${candidates.rowIds[index]} has no finite value for patient ${patients[missingIndex]}.`,
      remedy: "Impute the missing value, or exclude the patient or the covariate.",
    });
  });
}

function checkOutcomes(years: ArrayLike<number>, events: ArrayLike<number>): void {
  if (computeSum(events) === 0) {
    throw createInputError({
      message: `There are no events among the ${events.length} patients, so no survival model can be fitted.`,
      remedy: "Check the event column, and which of its values marks an event.",
    });
  }
  if (computeSum(years) === 0) {
    throw createInputError({
      message: "Every follow-up time is zero.",
      remedy: "Check the time column.",
    });
  }
}
