// Joins predictions with outcomes.
import { mapAbsoluteRisk } from "@metafactor/calibration";
import { selectOutcomes } from "@metafactor/evaluation";
import type { MetricKey, Prediction, ScoredCohort } from "@metafactor/learning";
import { createAligner, createRange } from "@metafactor/matrix";
import {
  type ClinicalData,
  computeTreatmentEffects,
  type RandomSignatures,
} from "@metafactor/validation";

/** One method's predictions for one study. */
export interface EvaluatedStudy {
  method: string;
  study: string;
  isComparator?: boolean;
  prediction: Prediction;
  clinical: ClinicalData;
  randomSignatures?: RandomSignatures;
}

export type CohortSettings = Pick<ScoredCohort, "varianceInflation" | "goodOutcomeYears">;

/** The predictions for each of `targetSamples`, with NaN for a sample that has none. */
function alignPrediction({ samples, risk, absoluteRisk }: Prediction, targetSamples: string[]) {
  const alignValues = createAligner(samples, targetSamples);
  return {
    risk: alignValues(risk),
    absoluteRisk: absoluteRisk && mapAbsoluteRisk(absoluteRisk, alignValues),
  };
}

/** The indices and outcomes of the included patients whose status is known. */
export function selectKnownPatients(
  { years, events }: ClinicalData,
  isIncluded: (patient: number) => boolean = () => true,
) {
  const patients = createRange(events.length).filter(
    (i) => !Number.isNaN(events[i]) && isIncluded(i),
  );
  const hasTimes = years.some(Number.isFinite);
  const outcomes = selectOutcomes(
    { years: hasTimes ? years : years.map(() => 1), events },
    patients,
  );
  return { patients, outcomes, hasTimes };
}

/** `isIncluded` takes an index into `clinical.samples`. */
export function createCohort(
  { prediction, clinical, randomSignatures }: EvaluatedStudy,
  settings: CohortSettings,
  isIncluded: (patient: number) => boolean = () => true,
): ScoredCohort & { patients: number[] } {
  const { risk, absoluteRisk } = alignPrediction(prediction, clinical.samples);
  const known = selectKnownPatients(clinical, (i) => Number.isFinite(risk[i]) && isIncluded(i));
  const selectPatients = (values: Float64Array) =>
    Float64Array.from(known.patients, (i) => values[i]);
  return {
    ...settings,
    ...known,
    risk: selectPatients(risk),
    absoluteRisk: absoluteRisk && mapAbsoluteRisk(absoluteRisk, selectPatients),
    covariates: clinical.covariates.map(({ name, variables }) => ({
      name,
      variables: variables.map(selectPatients),
    })),
    treatment: clinical.treatment && {
      name: clinical.treatment.name,
      labels: known.patients.map((patient) => clinical.treatment!.labels[patient]),
    },
    isFavorable: clinical.isFavorable,
    coverage: prediction.coverage,
    geneCount: prediction.geneCount,
    randomSignatures,
  };
}

/** The patients whom both methods score. */
export function createPairedCohort(
  evaluated: EvaluatedStudy,
  reference: EvaluatedStudy,
  settings: CohortSettings,
) {
  const { samples } = evaluated.clinical;
  const { risk } = alignPrediction(reference.prediction, samples);
  const cohort = createCohort(evaluated, settings, (patient) => Number.isFinite(risk[patient]));
  const pairedSamples = cohort.patients.map((patient) => samples[patient]);
  return { cohort, referencePrediction: alignPrediction(reference.prediction, pairedSamples) };
}

export function splitBySubgroup(
  evaluated: EvaluatedStudy,
  settings: CohortSettings,
): { subgroup: MetricKey["subgroup"]; cohort: ScoredCohort }[] {
  return evaluated.clinical.subgroups.flatMap(({ name: variable, labels }) =>
    [...new Set(labels)]
      .filter((level) => level !== null)
      .sort()
      .map((level) => ({
        subgroup: { variable, level },
        cohort: createCohort(evaluated, settings, (patient) => labels[patient] === level),
      }))
      .filter(({ cohort }) => cohort.risk.length > 0),
  );
}

/** An entry for each treatment arm, and for each pair of arms under the level `ARM vs REFERENCE`. */
export function splitByTreatment(
  cohort: ScoredCohort,
): { subgroup: MetricKey["subgroup"]; cohort: ScoredCohort }[] {
  const { risk, treatment, outcomes, hasTimes } = cohort;
  if (!treatment) return [];
  return computeTreatmentEffects(risk, treatment.labels, outcomes, hasTimes).map((effect) => {
    const level = effect.referenceArm ? `${effect.arm} vs ${effect.referenceArm}` : effect.arm;
    return {
      subgroup: { variable: treatment.name, level },
      cohort: { ...cohort, treatmentEffect: effect },
    };
  });
}
