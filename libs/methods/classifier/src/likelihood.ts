import { groupByDescendingTime, hasTimes, solveIntercept } from "@metafactor/evaluation";
import { computeSum, createRange } from "@metafactor/matrix";
import type { PatientOutcomes } from "./types";

type Outcomes = Pick<PatientOutcomes, "years" | "events">;

/**
 * A study's log likelihood at given linear predictors, with its gradient and its information matrix
 * with respect to them. Both are zero for an unknown outcome.
 */
export interface LikelihoodPoint {
  logLikelihood: number;
  residuals: Float64Array;
  /** Sets `out` to the information matrix times `values`. */
  multiplyByInformation: (out: Float64Array, values: Float64Array) => void;
}

export type Likelihood = (predictors: Float64Array) => LikelihoodPoint;

/**
 * Cox's partial likelihood with Breslow's method for ties or, for a binary outcome, the logistic
 * likelihood maximised over its intercept. A patient whose event is NaN is left out.
 */
export function createLikelihood(patients: Outcomes): Likelihood {
  const known = createRange(patients.events.length).filter(
    (i) => !Number.isNaN(patients.events[i]),
  );
  return (hasTimes(patients) ? createCoxLikelihood : createLogisticLikelihood)(patients, known);
}

function createLogisticLikelihood({ events }: Outcomes, known: number[]): Likelihood {
  const eventCount = computeSum(known.map((i) => events[i]));
  const nullIntercept = Math.log(eventCount / (known.length - eventCount));
  const relativeOdds = new Float64Array(known.length);
  return (predictors) => {
    const [residuals, weights] = [0, 1].map(() => new Float64Array(events.length));
    let logLikelihood = 0;
    // With a single outcome class, the intercept is infinite and the study carries no information.
    if (Number.isFinite(nullIntercept)) {
      known.forEach((patient, i) => (relativeOdds[i] = Math.exp(predictors[patient])));
      const intercept = solveIntercept(relativeOdds, eventCount, nullIntercept);
      for (const i of known) {
        const logOdds = intercept + predictors[i];
        const probability = 1 / (1 + Math.exp(-logOdds));
        residuals[i] = events[i] - probability;
        weights[i] = probability * (1 - probability);
        logLikelihood -= Math.log1p(Math.exp(events[i] ? -logOdds : logOdds));
      }
    }
    const totalWeight = computeSum(weights) || 1;
    return {
      logLikelihood,
      residuals,
      multiplyByInformation(out, values) {
        let center = 0;
        for (const i of known) center += (weights[i] * values[i]) / totalWeight;
        for (let i = 0; i < out.length; i++) out[i] = weights[i] * (values[i] - center);
      },
    };
  };
}

function createCoxLikelihood(patients: Outcomes, known: number[]): Likelihood {
  // In descending time order, each risk set ends at one patient, whose index stores that time's
  // number of events.
  const order = new Int32Array(known.length);
  const eventCounts = new Float64Array(known.length);
  let size = 0;
  for (const { failed, censored } of groupByDescendingTime(patients, known)) {
    for (const patient of [...failed, ...censored]) order[size++] = patient;
    eventCounts[size - 1] = failed.length;
  }
  const means = new Float64Array(size);
  return (predictors) => {
    const [risks, inverseTotals] = [new Float64Array(size), new Float64Array(size)];
    let logLikelihood = 0;
    for (let index = 0, total = 0; index < size; index++) {
      total += risks[index] = Math.exp(predictors[order[index]]);
      inverseTotals[index] = 1 / total;
      if (patients.events[order[index]]) logLikelihood += predictors[order[index]];
      if (eventCounts[index]) logLikelihood -= eventCounts[index] * Math.log(total);
    }
    const residuals = new Float64Array(patients.events.length);
    for (let index = size - 1, cumulative = 0; index >= 0; index--) {
      cumulative += eventCounts[index] * inverseTotals[index];
      residuals[order[index]] = patients.events[order[index]] - risks[index] * cumulative;
    }
    return {
      logLikelihood,
      residuals,
      multiplyByInformation(out, values) {
        for (let index = 0, total = 0; index < size; index++) {
          total += risks[index] * values[order[index]];
          means[index] = total * inverseTotals[index];
        }
        if (size < out.length) out.fill(0);
        for (let index = size - 1, cumulative = 0, expected = 0; index >= 0; index--) {
          const hazard = eventCounts[index] * inverseTotals[index];
          cumulative += hazard;
          expected += hazard * means[index];
          out[order[index]] = risks[index] * (cumulative * values[order[index]] - expected);
        }
      },
    };
  };
}
