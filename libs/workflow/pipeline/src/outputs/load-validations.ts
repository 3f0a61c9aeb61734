// Loads the predictions and metric tables, and joins them for the files and pages that present them.
import { alignOutcomes, type RiskEvaluation, getUserCodedEvents } from "@metafactor/evaluation";
import { getScores, MetricIndex, type Prediction, type ResamplingName } from "@metafactor/learning";
import { getRiskEvaluation, type ResamplingResult } from "@metafactor/metrics";
import type { Projection } from "@metafactor/projection";
import type { TaskContext } from "@metafactor/task";

/** One method's predictions for one study. Outcomes follow `samples`, and are NaN where unknown. */
export interface LoadedValidation extends Omit<Prediction, "components" | "coverage">, Projection {
  method: string;
  resampling: ResamplingName;
  study: string;
  years: Float64Array;
  /** In the user's coding. */
  events: Float64Array;
  riskCoverage: number;
  evaluation: RiskEvaluation;
  /** The evaluation of each row of `scores`. */
  byScore: RiskEvaluation[];
}

export async function loadValidations(results: ResamplingResult[], load: TaskContext["load"]) {
  const metrics = new MetricIndex(
    ...(await Promise.all(results.map((result) => load(result.metrics)))),
  );
  const validations = results.flatMap(({ resampling, predictions }) =>
    predictions.map(async ({ method, study, ...refs }): Promise<LoadedValidation> => {
      const prediction = await load(refs.prediction);
      const { samples, components, absoluteRisk } = prediction;
      const evaluate = (component?: string) =>
        getRiskEvaluation(metrics, { method, component, resampling, study }, samples.length);
      const clinical = await load(refs.clinical);
      const { years, events } = alignOutcomes(samples, clinical);
      return {
        ...prediction,
        ...getScores(prediction, method),
        // A binary test study may code its event in the opposite direction to the training studies.
        ...(absoluteRisk?.unfavorableProbability &&
          !years.some(Number.isFinite) && {
            absoluteRisk: {
              ...absoluteRisk,
              probability: getUserCodedEvents(absoluteRisk.unfavorableProbability, clinical),
            },
          }),
        years,
        events: getUserCodedEvents(events, clinical),
        method,
        resampling,
        study,
        riskCoverage: prediction.coverage,
        evaluation: evaluate(),
        byScore: components?.scores.rowIds.map((name) => evaluate(name)) ?? [evaluate()],
      };
    }),
  );
  return { metrics, predictions: await Promise.all(validations) };
}

/** The evaluation of the score `name` in `study`, unless that study is absent or cross-validated. */
export function findScoreEvaluation(validations: LoadedValidation[], name: string, study: string) {
  const tested = validations.find((item) => item.study === study && !item.folds);
  return tested?.byScore[tested.scores.rowIds.indexOf(name)];
}
