import {
  computeConcordance,
  computeConcordanceDifference,
  fitCoxModel,
  fitLogisticModel,
  getEffectiveEventCount,
  type SurvivalOutcomes,
  selectOutcomes,
  inflateVariance,
} from "@metafactor/evaluation";
import { computeChiSquareTail } from "@metafactor/inference";
import { createRange, LinearSpan, standardizeVector, computeSum } from "@metafactor/matrix";
import { compareWithClinicalModel } from "./clinical-comparison";
import type { ClinicalData, IncrementalValue } from "./types";

/**
 * With fewer events per coefficient, the models overfit and the confidence intervals are too
 * narrow.
 */
export const EVENTS_PER_COEFFICIENT = 5;

/** The incremental value of `risk` over the clinical `covariates`, among complete cases. */
export function computeIncrementalValue(
  risk: ArrayLike<number>,
  covariates: ClinicalData["covariates"],
  cohort: SurvivalOutcomes,
  variance: number,
  hasTimes = true,
): IncrementalValue | null {
  const variables = covariates.flatMap(({ variables }) => variables);
  const complete = createRange(risk.length).filter((i) =>
    variables.every((x) => !Number.isNaN(x[i])),
  );
  const outcomes = selectOutcomes(cohort, complete);
  const standardizeComplete = (values: ArrayLike<number>) =>
    standardizeVector(Float64Array.from(complete, (i) => values[i]));
  const score = standardizeComplete(risk);
  const predictors = selectIndependent(variables.map(standardizeComplete));
  const counts = { patients: complete.length, events: computeSum(outcomes.events) };
  const hasEnoughEvents =
    getEffectiveEventCount(counts, hasTimes ? "survival" : "binary") >=
    EVENTS_PER_COEFFICIENT * (predictors.length + 1);
  if (
    predictors.length === 0 ||
    !hasEnoughEvents ||
    !selectIndependent([...predictors, score]).includes(score)
  )
    return null;

  const fitModel = hasTimes ? fitCoxModel : fitLogisticModel;
  const [clinical, combined] = [
    fitModel(predictors, outcomes),
    fitModel([...predictors, score], outcomes),
  ];
  if (!clinical || !combined) return null;
  const difference = computeConcordanceDifference(combined.predictor, clinical.predictor, outcomes);
  const chiSquare = Math.max(0, 2 * (combined.logLikelihood - clinical.logLikelihood));
  return (
    difference && {
      covariates: covariates.map(({ name }) => name),
      ...counts,
      clinical: computeConcordance(clinical.predictor, outcomes)!,
      combined: computeConcordance(combined.predictor, outcomes)!,
      difference: inflateVariance(difference, variance),
      [hasTimes ? "logHazardRatio" : "logOddsRatio"]: inflateVariance(
        combined.coefficients[predictors.length],
        variance,
      ),
      pValue: computeChiSquareTail(chiSquare / variance),
      standalone: compareWithClinicalModel(score, predictors, outcomes, variance, fitModel),
    }
  );
}

/** Drops the standardized variables that are constant or linearly dependent on earlier ones. */
function selectIndependent(variables: Float64Array[]): Float64Array[] {
  const span = new LinearSpan(1e-8);
  return variables.filter((values) => span.add(values));
}
