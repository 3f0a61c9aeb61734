// Gives any method absolute risks, from a calibration that is fitted to its training sets alone.
import {
  type Calibration,
  computeAbsoluteRisk,
  countEffectiveEvents,
  fitCalibration,
  standardizeRisk,
} from "@metafactor/calibration";
import { MIN_EVENT_COUNT } from "@metafactor/evaluation";
import { defineTask, type Ref, type TaskRunner } from "@metafactor/task";
import { crossFit } from "./cross-fit";
import type { KnownOutcomes, PredictionFeatures, TrainingSet } from "./dataset";
import type { FitContext, Learner, Method, Prediction, TrainedModel } from "./learner";

const countEventsTask = defineTask({
  kind: "learning.calibration.count-events",
  service: "projection",
  run: async (outcomes: Ref<KnownOutcomes>[], { load }) =>
    countEffectiveEvents(await Promise.all(outcomes.map(load))),
});

interface CalibrationInput extends Pick<Calibration, "isStandardized" | "horizons"> {
  outcomes: Ref<KnownOutcomes>[];
  /** Without them, every absolute risk is NaN. */
  scores?: Ref<Float64Array[]>;
}

const fitCalibrationTask = defineTask({
  kind: "learning.calibration.fit",
  service: "projection",
  async run({ outcomes, scores, ...settings }: CalibrationInput, { load, save }) {
    const scoresByStudy = scores && (await load(scores));
    const cohorts = (await Promise.all(outcomes.map(load))).map((known, study) => ({
      ...known,
      scores: scoresByStudy?.[study] ?? new Float64Array(),
    }));
    return save(fitCalibration(cohorts, settings));
  },
});

const applyCalibrationTask = defineTask({
  kind: "learning.calibration.apply",
  service: "projection",
  async run(input: { prediction: Ref<Prediction>; calibration: Ref<Calibration> }, context) {
    const prediction = await context.load(input.prediction);
    const calibration = await context.load(input.calibration);
    const scores = calibration.isStandardized ? standardizeRisk(prediction.risk) : prediction.risk;
    const absoluteRisk = computeAbsoluteRisk(calibration, scores);
    return context.save<Prediction>({ ...prediction, absoluteRisk });
  },
});

export const calibrationTasks = [countEventsTask, fitCalibrationTask, applyCalibrationTask];

/** `method.fit`, with a `calibration` if `context` has `horizons`. */
export async function fitAndCalibrate(
  context: FitContext,
  method: Method,
  training: TrainingSet[],
): Promise<TrainedModel> {
  const { run, horizons } = context;
  const trained = await method.fit(context, training);
  if (!horizons || training.length === 0) return trained;
  const outcomes = training.map((set) => set.outcomes);
  const hasEnoughEvents = (await run(countEventsTask, outcomes)) >= MIN_EVENT_COUNT;
  const calibration = await run(fitCalibrationTask, {
    outcomes,
    scores: hasEnoughEvents ? await crossFit(context, method, training, trained) : undefined,
    isStandardized: !method.learner.hasAbsoluteRisk,
    horizons,
  });
  return { ...trained, calibration };
}

/** `learner.predict`, with `absoluteRisk` if the model has a calibration. */
export async function predictAbsoluteRisk(
  run: TaskRunner,
  learner: Learner,
  { model, calibration }: TrainedModel,
  features: PredictionFeatures,
): Promise<Ref<Prediction>> {
  const prediction = await learner.predict(run, model, features);
  return calibration ? run(applyCalibrationTask, { prediction, calibration }) : prediction;
}
