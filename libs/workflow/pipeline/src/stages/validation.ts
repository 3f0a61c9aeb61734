// Runs methods under resamplings, and evaluates all predictions of one resampling together.
import type { Analysis } from "@metafactor/analysis";
import { getEffectiveEventCount } from "@metafactor/evaluation";
import { geneScoreLearner } from "@metafactor/learners";
import {
  createMethod,
  type Dataset,
  fitAndCalibrate,
  type FitContext,
  type Method,
  predictSplits,
  type Resampling,
  type ResamplingName,
} from "@metafactor/learning";
import { computeSum } from "@metafactor/matrix";
import {
  type ComparedPrediction,
  drawRandomSignatures,
  type EvaluationSettings,
  evaluationTask,
  type ResamplingResult,
} from "@metafactor/metrics";
import { createExternalValidation, createKFoldResampling } from "@metafactor/resampling";
import { getByName, type PreparedStudies, type PreparedStudy } from "@metafactor/study";
import { withStage, type TaskRunner } from "@metafactor/task";
import type { CrossValidation, FittedMethod } from "../types";

const MIN_EVENTS_PER_FOLD = 2;

/** Methods that share their training studies. A method that resolves to undefined is skipped. */
export interface Benchmark {
  context: FitContext;
  training: Dataset[];
  methods: (Method | Promise<Method | undefined>)[];
  resamplings: Resampling[];
  randomSignatureCount: number;
}

export interface BenchmarkResult {
  /** Each method fitted to all the training studies. */
  models: FittedMethod[];
  predictions: (ComparedPrediction & { resampling: ResamplingName })[];
}

export function toDataset(study: PreparedStudy): Dataset {
  const { name, expression, normals, outcomes, repeats, clinical, covariateTable } = study;
  const features = { study: name, expression, normals, covariates: covariateTable };
  return { features, outcomes: outcomes!, repeats, clinical: clinical! };
}

export function createComparators({ baselines }: PreparedStudies): Method[] {
  return baselines.map(({ name, weights }) => createMethod(geneScoreLearner, { weights }, name));
}

export function getMaxFoldCount(studies: PreparedStudy[]): number {
  const counts = studies.map(({ summary }) => {
    const { known: patients = 0, events = 0, isBinary } = summary.outcome ?? {};
    return getEffectiveEventCount({ patients, events }, isBinary ? "binary" : "survival");
  });
  return Math.floor(computeSum(counts) / MIN_EVENTS_PER_FOLD);
}

/** The validation studies that are not among `training`. */
export function getExternalStudies(
  { validation }: Analysis,
  { studies }: PreparedStudies,
  training: PreparedStudy[],
): PreparedStudy[] {
  return (validation?.studies ?? [])
    .map((name) => getByName(studies, name))
    .filter((study) => !training.includes(study));
}

/** The resamplings that the section `validation` asks of models that are fitted to `training`. */
export function selectResamplings(
  { appraisal, seed }: Analysis,
  training: PreparedStudy[],
  external: PreparedStudy[],
  defaults: CrossValidation,
): Resampling[] {
  const { folds: foldCount = defaults.folds, repeats = defaults.repeats } = appraisal;
  return [
    ...(external.length > 0 ? [createExternalValidation(external.map(toDataset))] : []),
    ...(foldCount > 0 && foldCount <= getMaxFoldCount(training)
      ? [createKFoldResampling(foldCount, seed, repeats)]
      : []),
  ];
}

export async function runBenchmark(benchmark: Benchmark): Promise<BenchmarkResult> {
  const { context, training, resamplings, randomSignatureCount: drawCount } = benchmark;
  const run = withStage(context.run, "validation");
  const splitting = Promise.all(
    resamplings.map((resampling) => resampling.createSplits(run, training)),
  );
  const runs = benchmark.methods.map(async (pending) => {
    const [method, allSplits] = await Promise.all([pending, splitting]);
    if (!method) return [];
    const [trained, ...predictions] = await Promise.all([
      fitAndCalibrate(context, method, training),
      ...allSplits.map((splits) => predictSplits(context, method, splits)),
    ]);
    const isComparator = method.learner.name === geneScoreLearner.name;
    const studies = isComparator ? [] : training.map(({ features }) => features.study);
    const names = { method: method.name, learner: method.learner.name };
    const { usesCovariates } = method.learner;
    return { model: { ...trained, ...names, isComparator, studies }, predictions, usesCovariates };
  });
  const [allSplits, ...completed] = await Promise.all([splitting, ...runs]);
  const results = completed.flat();
  const models = results.map(({ model }) => model);

  const compared = resamplings.map(async ({ name: resampling }, resamplingIndex) => {
    // Random gene signatures are no null distribution for a model with covariates.
    const geneModels = results
      .filter(({ usesCovariates }) => !usesCovariates)
      .map(({ model }) => model);
    const weights = geneModels.map((model) => model.weights);
    const firstRepeat = allSplits[resamplingIndex].filter(({ repeat }) => !repeat);
    const draws = await drawRandomSignatures(run, firstRepeat, weights, {
      seed: context.seed,
      drawCount,
    });
    return results.flatMap(({ model, predictions }) =>
      predictions[resamplingIndex].map((prediction) => {
        const index = geneModels.indexOf(model);
        const blocks = index < 0 ? undefined : draws.get(prediction.study);
        return {
          ...prediction,
          resampling,
          isComparator: model.isComparator,
          randomSignatures: blocks && { blocks, index },
        };
      }),
    );
  });
  return { models, predictions: (await Promise.all(compared)).flat() };
}

/** Evaluates each resampling. Predictions are deduplicated by method and study, since benchmarks share comparators. */
export function evaluateBenchmarks(
  run: TaskRunner,
  allPredictions: BenchmarkResult["predictions"],
  settings: Omit<EvaluationSettings, "resampling">,
): Promise<ResamplingResult[]> {
  const results = [...Map.groupBy(allPredictions, ({ resampling }) => resampling)].map(
    ([resampling, group]) => {
      const unique = Map.groupBy(group, ({ method, study }) => JSON.stringify([method, study]));
      const predictions = [...unique.values()].map(([first]) => ({
        ...first,
        resampling: undefined,
      }));
      return run(
        evaluationTask,
        { predictions, settings: { ...settings, resampling } },
        "validation",
      );
    },
  );
  return Promise.all(results);
}
