import { compareSignaturesTask } from "@metafactor/classifier";
import { type ShenParams, trainShenClassifier } from "@metafactor/learners";
import type { FitContext, Prediction, TrainingSet } from "@metafactor/learning";
import type { PreparedPool } from "@metafactor/study";
import type { Ref } from "@metafactor/task";
import type { MetaSignature } from "../types";

/** A study gets a signature of its own if it has this many patients in each outcome class. */
const MIN_CLASS_SIZE = 5;

/** The tables and figures of Shen et al. `heldOut` has the primary method's prediction for each study. */
export async function compareShenSignatures(
  context: FitContext,
  training: TrainingSet[],
  { studies, variables }: PreparedPool,
  params: ShenParams,
  heldOut: Ref<Prediction>[],
): Promise<MetaSignature["shen"]> {
  const trainSingleStudy = async ({ poor, good }: (typeof studies)[number], study: number) =>
    Math.min(poor, good) >= MIN_CLASS_SIZE
      ? (await trainShenClassifier(context, [training[study]], "poe", params)).classifier
      : null;
  const [poe, standardized, studyClassifiers] = await Promise.all([
    trainShenClassifier(context, training, "poe", params),
    trainShenClassifier(context, training, "standardized", params),
    Promise.all(studies.map(trainSingleStudy)),
  ]);
  const pooled = { poe: poe.classifier, standardized: standardized.classifier };
  const { cohorts, settings } = poe;
  return {
    poe: poe.studies.map((study) => study.poe!),
    results: await context.run(compareSignaturesTask, {
      cohorts,
      settings,
      pooled,
      own: studyClassifiers,
      heldOut,
      variables,
    }),
  };
}
