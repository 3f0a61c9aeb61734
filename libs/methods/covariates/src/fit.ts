// A regression on clinical covariates and an optional expression score, across studies.
import {
  assignPatientFolds,
  fitStratifiedModel,
  MIN_GROUPED_STUDY_COUNT,
  selectOutcomes,
} from "@metafactor/evaluation";
import {
  computeDotProduct,
  computeMean,
  computeSum,
  computeVariance,
  createRange,
  dropMissingValues,
  hasVariation,
} from "@metafactor/matrix";
import { estimateCorrelation } from "./gaussian";
import { createDesignRows } from "./predict";
import { defineTerms, encodeTerms } from "./terms";
import type { CovariateCohort, CovariateModel } from "./types";

/** The prior standard deviation of a coefficient: for a numeric term per standard deviation, and for an indicator. */
const PRIOR_SD = { numeric: 0.5, indicator: 1 };
const FOLD_COUNT = 10;

export interface CovariateTrainingCohort extends CovariateCohort {
  /** All NaN for a binary outcome. */
  years: Float64Array;
  events: Uint8Array;
}

/** The terms that vary within a study, with their moments. */
function describeTerms(cohorts: CovariateCohort[]) {
  const definitions = defineTerms(cohorts);
  const encoded = cohorts.map((cohort) => encodeTerms(definitions, cohort));
  return definitions.flatMap((definition, k) => {
    const known = encoded.map((columns) => dropMissingValues(columns[k]));
    const varying = known.filter(hasVariation);
    if (varying.length === 0) return [];
    const sumOfSquares = computeSum(varying.map((x) => computeVariance(x) * (x.length - 1)));
    return {
      ...definition,
      mean: computeMean(known.flatMap((values) => [...values])),
      standardDeviation: Math.sqrt(sumOfSquares / computeSum(varying.map((x) => x.length - 1))),
      studyCount: varying.length,
    };
  });
}

/**
 * Fits a Cox or logistic model that is stratified by study, with missing values imputed.
 * `crossFittedRisk` has each patient's linear predictor under coefficients fitted without that patient.
 */
export function fitCovariateModel(cohorts: CovariateTrainingCohort[]): {
  model: CovariateModel;
  crossFittedRisk: Float64Array[];
} {
  const terms = describeTerms(cohorts);
  const encoded = cohorts.map((cohort) => ({
    samples: cohort.samples,
    columns: encodeTerms(terms, cohort),
  }));
  // A term that is constant in a study has no information there on its correlations.
  const centeredRows = encoded.flatMap(({ samples, columns }) => {
    const means = columns
      .map(dropMissingValues)
      .map((x) => (hasVariation(x) ? computeMean(x) : NaN));
    return samples.map((_, patient) =>
      Float64Array.from(
        terms,
        (term, k) => (columns[k][patient] - means[k]) / term.standardDeviation,
      ),
    );
  });
  const correlation = estimateCorrelation(centeredRows, terms.length);
  const designs = encoded.map((cohort) => createDesignRows(terms, correlation, cohort));
  const precisions = terms.map(({ level, standardDeviation }) => {
    const priorSd = level === undefined ? PRIOR_SD.numeric : PRIOR_SD.indicator * standardDeviation;
    return 1 / (priorSd * priorSd);
  });

  function fitCoefficients(isTraining: (study: number, patient: number) => boolean) {
    const fitFirstTerms = (size: number) => {
      const strata = cohorts.map((cohort, study) => {
        const patients = createRange(cohort.samples.length).filter((i) => isTraining(study, i));
        const rows = patients.map((patient) => designs[study][patient].subarray(0, size));
        return { rows, outcomes: selectOutcomes(cohort, patients) };
      });
      const estimates = fitStratifiedModel(strata, precisions.slice(0, size));
      if (!estimates)
        throw new Error(`The stratified model of ${size} covariates did not converge.`);
      return estimates;
    };
    const estimates = fitFirstTerms(terms.length);
    const scoreIndex = terms.findIndex(({ covariate }) => covariate === undefined);
    // Cross-fitted noise is anticorrelated with the outcome, which must not reverse the score.
    return scoreIndex >= 0 && estimates[scoreIndex].value < 0
      ? [...fitFirstTerms(scoreIndex), { ...estimates[scoreIndex], value: 0 }]
      : estimates;
  }

  const isByStudy = cohorts.length >= MIN_GROUPED_STUDY_COUNT;
  const folds = cohorts.map((cohort, study) =>
    isByStudy
      ? cohort.samples.map(() => study)
      : assignPatientFolds(cohort.samples, cohort, FOLD_COUNT),
  );
  const foldWeights = createRange(isByStudy ? cohorts.length : FOLD_COUNT).map((fold) =>
    fitCoefficients((study, patient) => folds[study][patient] !== fold).map(({ value }) => value),
  );
  const estimates = fitCoefficients(() => true);
  return {
    model: {
      terms: terms.map((term, k) => ({
        ...term,
        coefficient: estimates[k].value / term.standardDeviation,
        standardError: estimates[k].standardError / term.standardDeviation,
      })),
      correlation: [...correlation],
    },
    crossFittedRisk: designs.map((rows, study) =>
      Float64Array.from(rows, (row, patient) =>
        computeDotProduct(row, foldWeights[folds[study][patient]]),
      ),
    ),
  };
}
