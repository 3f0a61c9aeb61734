// Risk scores of the training patients from fits that did not see their outcomes.
import { standardizeRisk } from "@metafactor/calibration";
import { assignPatientFolds, MIN_GROUPED_STUDY_COUNT } from "@metafactor/evaluation";
import { createAligner, createRange } from "@metafactor/matrix";
import { deriveSubstream } from "@metafactor/mcmc";
import { defineTask, type Ref, type TaskRunner } from "@metafactor/task";
import { type KnownOutcomes, omitFold, type TrainingSet } from "./dataset";
import type { FitContext, Method, Prediction, TrainedModel } from "./learner";

const MAX_INNER_SPLIT_COUNT = 4;

/** For each fold, the outcomes of the other patients. The folds do not depend on the sample order. */
const splitOutcomesTask = defineTask({
  kind: "learning.cross-fit.folds",
  service: "projection",
  async run(input: Ref<KnownOutcomes>, { load, save }) {
    const outcomes = await load(input);
    const folds = assignPatientFolds(outcomes.samples, outcomes, MAX_INNER_SPLIT_COUNT);
    return Promise.all(
      createRange(MAX_INNER_SPLIT_COUNT).map((fold) => save(omitFold(outcomes, folds, fold))),
    );
  },
});

interface InnerPredictions {
  outcomes: Ref<KnownOutcomes>;
  /** Each inner model's prediction, and the outcomes of this study that the model was fitted to. */
  parts: { prediction: Ref<Prediction>; seen?: Ref<KnownOutcomes> }[];
}

const collectRiskTask = defineTask({
  kind: "learning.cross-fit.collect",
  service: "projection",
  async run(input: { studies: InnerPredictions[]; isAbsolute?: boolean }, { load, save }) {
    const scores = input.studies.map(async ({ outcomes, parts }) => {
      const { samples } = await load(outcomes);
      const result = new Float64Array(samples.length);
      for (const { prediction, seen } of parts) {
        const { risk, samples: scoredIds } = await load(prediction);
        const values = createAligner(
          scoredIds,
          samples,
        )(input.isAbsolute ? risk : standardizeRisk(risk));
        const seenIds = new Set(seen && (await load(seen)).samples);
        samples.forEach((id, patient) => {
          if (!seenIds.has(id)) result[patient] = values[patient];
        });
      }
      return result;
    });
    return save<Float64Array[]>(await Promise.all(scores));
  },
});

const standardizeRiskTask = defineTask({
  kind: "learning.cross-fit.standardize",
  service: "projection",
  run: async (scores: Ref<Float64Array[]>, { load, save }) =>
    save((await load(scores)).map(standardizeRisk)),
});

export const crossFitTasks = [splitOutcomesTask, collectRiskTask, standardizeRiskTask];

/** For each inner split and study, the outcomes to fit to. They are undefined for a held-out study. */
async function createInnerSplits(run: TaskRunner, training: TrainingSet[]) {
  if (training.length < MIN_GROUPED_STUDY_COUNT) {
    const folds = await Promise.all(training.map((set) => run(splitOutcomesTask, set.outcomes)));
    return createRange(MAX_INNER_SPLIT_COUNT).map((fold) => folds.map((study) => study[fold]));
  }
  const splitCount = Math.min(training.length, MAX_INNER_SPLIT_COUNT);
  const names = training.map(({ features }) => features.study).sort();
  return createRange(splitCount).map((split) =>
    training.map(({ features, outcomes }) =>
      names.indexOf(features.study) % splitCount === split ? undefined : outcomes,
    ),
  );
}

/**
 * For each training set, the out-of-sample risk scores of `KnownOutcomes.samples`. They are standard scores
 * within each study, unless the learner `hasAbsoluteRisk`, and NaN where an inner model gives none.
 * `trained` is the result of `method.fit` on `training`. Without its `crossFittedRisk`, `method` is refitted.
 */
export async function crossFit(
  context: FitContext,
  method: Method,
  training: TrainingSet[],
  { crossFittedRisk }: Pick<TrainedModel, "crossFittedRisk">,
): Promise<Ref<Float64Array[]>> {
  const { run } = context;
  const isAbsolute = method.learner.hasAbsoluteRisk;
  if (crossFittedRisk)
    return isAbsolute ? crossFittedRisk : run(standardizeRiskTask, crossFittedRisk);
  const splits = await createInnerSplits(run, training);
  const predictions = splits.map(async (seen, split) => {
    const stream = deriveSubstream(context.stream ?? context.seed, "cross-fit", split);
    const sets = training.flatMap((set, study) =>
      seen[study] ? { ...set, outcomes: seen[study] } : [],
    );
    const { model } = await method.fit({ ...context, stream }, sets);
    const parts = training.map(async ({ features }, study) =>
      training.length >= MIN_GROUPED_STUDY_COUNT && seen[study]
        ? []
        : { prediction: await method.learner.predict(run, model, features), seen: seen[study] },
    );
    return Promise.all(parts);
  });
  const parts = await Promise.all(predictions);
  const studies = training.map(({ outcomes }, study) => ({
    outcomes,
    parts: parts.flatMap((split) => split[study]),
  }));
  return run(collectRiskTask, { studies, isAbsolute });
}
