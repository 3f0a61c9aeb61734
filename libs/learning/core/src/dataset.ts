import type { OutcomeCoding } from "@metafactor/evaluation";
import type { CovariateTable } from "@metafactor/covariates";
import { selectColumnsById, type Matrix } from "@metafactor/matrix";
import type { Ref } from "@metafactor/task";
import type { ClinicalData } from "@metafactor/validation";

/** The inputs of a prediction. It contains no outcome, so `Learner.predict` cannot read one. */
export interface PredictionFeatures {
  study: string;
  /** Genes × samples on the study's own scale, without missing values. */
  expression: Ref<Matrix>;
  /** The ids of the samples of normal tissue. */
  normals?: string[];
  /** Only a learner that `usesCovariates` receives them. Absent if the study has none. */
  covariates?: Ref<CovariateTable>;
}

/** One tumour of each patient whose outcome is known, in the expression matrix's column order. */
export interface KnownOutcomes extends OutcomeCoding {
  samples: string[];
  /** Positive, or all NaN for a binary outcome. */
  years: Float64Array;
  /** 1 for the unfavourable outcome, and 0 for a censored time or the favourable outcome. */
  events: Uint8Array;
}

/** `outcomes` without the patients whose element of `folds` is `fold`. */
export function omitFold(
  outcomes: KnownOutcomes,
  folds: ArrayLike<number>,
  fold: number,
): KnownOutcomes {
  const isTraining = (_: unknown, patient: number) => folds[patient] !== fold;
  return {
    ...outcomes,
    samples: outcomes.samples.filter(isTraining),
    years: outcomes.years.filter(isTraining),
    events: outcomes.events.filter(isTraining),
  };
}

/** What a learner is fitted to. The outcomes of a split's test patients are absent. */
export interface TrainingSet {
  features: PredictionFeatures;
  outcomes: Ref<KnownOutcomes>;
  /** The sample ids of each patient who has several tumours. */
  repeats?: string[][];
}

export interface Dataset extends TrainingSet {
  /** The outcomes with the covariates and subgroups, which only metrics read. */
  clinical: Ref<ClinicalData>;
}

export function omitCovariates({
  study,
  expression,
  normals,
}: PredictionFeatures): PredictionFeatures {
  return { study, expression, normals };
}

/** Drops `clinical` and the covariates from a dataset, so that a change of covariates does not change the task ids of a fit. */
export function toTrainingSet({ features, outcomes, repeats }: TrainingSet): TrainingSet {
  return { features: omitCovariates(features), outcomes, repeats };
}

export function getTumorIds({ columnIds }: Matrix, normals: string[] = []): string[] {
  const normalIds = new Set(normals);
  return columnIds.filter((sample) => !normalIds.has(sample));
}

export function selectTumors(expression: Matrix, normals?: string[]): Matrix {
  return selectColumnsById(expression, getTumorIds(expression, normals));
}
