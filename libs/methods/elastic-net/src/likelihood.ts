import { solveIntercept } from "@metafactor/evaluation";
import { createRange } from "@metafactor/matrix";
import type { Design } from "./design";

/** The derivatives of the log likelihood with respect to each patient's linear predictor. */
export interface Derivatives {
  residuals: Float32Array;
  /** A diagonal upper bound on the information matrix. */
  weights: Float32Array;
}

/** Returns the negative log likelihood at `predictors`, and writes the derivatives there. */
export type LossFunction = (predictors: Float64Array, derivatives: Derivatives) => number;

/**
 * The loss of the patients outside `heldOutFold`, summed over strata. The derivatives are zero for the
 * other patients, and in a stratum whose outcomes carry no information.
 */
export function createLossFunction(design: Design, heldOutFold?: number): LossFunction {
  const losses = design.strata.map(({ start, end, hasTimes }) => {
    const patients = Int32Array.from(createRange(end - start), (i) => start + i).filter(
      (patient) => design.folds[patient] !== heldOutFold,
    );
    return (hasTimes ? createCoxLoss : createLogisticLoss)(design, patients);
  });
  return (predictors, derivatives) => {
    derivatives.residuals.fill(0);
    derivatives.weights.fill(0);
    let total = 0;
    for (const computeLoss of losses) total += computeLoss(predictors, derivatives);
    return total;
  };
}

/** Sets `out` to exp(predictor − maximum) for each of `patients`, and returns that maximum. */
function exponentiatePredictors(out: Float64Array, predictors: Float64Array, patients: Int32Array) {
  let maximum = -Infinity;
  for (let i = 0; i < patients.length; i++) maximum = Math.max(maximum, predictors[patients[i]]);
  for (let i = 0; i < patients.length; i++) out[i] = Math.exp(predictors[patients[i]] - maximum);
  return maximum;
}

/** The partial likelihood with Breslow's method for ties. `patients` are in descending time order. */
function createCoxLoss({ years, events }: Design, patients: Int32Array): LossFunction {
  const count = patients.length;
  // Each time's event count is stored at its last patient, where its risk set ends.
  const eventCounts = Int32Array.from(patients, (patient) => events[patient]);
  for (let i = 1; i < count; i++) {
    if (years[patients[i]] !== years[patients[i - 1]]) continue;
    eventCounts[i] += eventCounts[i - 1];
    eventCounts[i - 1] = 0;
  }
  const [risks, hazards] = [new Float64Array(count), new Float64Array(count)];
  return (predictors, { residuals, weights }) => {
    const maximum = exponentiatePredictors(risks, predictors, patients);
    let loss = 0;
    for (let i = 0, riskSum = 0; i < count; i++) {
      riskSum += risks[i];
      loss -= events[patients[i]] * (predictors[patients[i]] - maximum);
      if (eventCounts[i] === 0) continue;
      loss += eventCounts[i] * Math.log(riskSum);
      hazards[i] = eventCounts[i] / riskSum;
    }
    for (let i = count - 1, cumulativeHazard = 0; i >= 0; i--) {
      cumulativeHazard += hazards[i];
      const expected = risks[i] * cumulativeHazard;
      weights[patients[i]] = expected;
      residuals[patients[i]] = events[patients[i]] - expected;
    }
    // The loss is -Infinity if a risk set underflows.
    return Number.isFinite(loss) ? loss : Infinity;
  };
}

/** The logistic likelihood, maximised over the stratum's intercept. */
function createLogisticLoss({ events }: Design, patients: Int32Array): LossFunction {
  const count = patients.length;
  const eventCount = patients.reduce((total, patient) => total + events[patient], 0);
  if (eventCount === 0 || eventCount === count) return () => 0;
  const relativeOdds = new Float64Array(count);
  let intercept = Math.log(eventCount / (count - eventCount));
  return (predictors, { residuals, weights }) => {
    const maximum = exponentiatePredictors(relativeOdds, predictors, patients);
    const shift = solveIntercept(relativeOdds, eventCount, intercept + maximum);
    if (Number.isNaN(shift)) return Infinity;
    intercept = shift - maximum;
    const scale = Math.exp(shift);
    let loss = 0;
    for (let i = 0; i < count; i++) {
      const patient = patients[i];
      const odds = scale * relativeOdds[i];
      const probability = odds / (1 + odds);
      loss += Math.log1p(odds) - events[patient] * (predictors[patient] + intercept);
      weights[patient] = probability / (1 + odds);
      residuals[patient] = events[patient] - probability;
    }
    return loss;
  };
}
