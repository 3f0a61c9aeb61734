import {
  type Analysis,
  DEFAULT_FOLD_COUNT,
  DEFAULT_REPEAT_COUNT,
  inferEndpoint,
  getMethodNames,
} from "@metafactor/analysis";
import { computeCoxScores, poolStudies, sumOverStudies } from "@metafactor/classifier";
import { createInputError, getInputProblems } from "@metafactor/errors";
import {
  factorModelLearner,
  factorsLearner,
  findLearner,
  loadStandardizedCohorts,
  panelLearner,
  poeLearner,
} from "@metafactor/learners";
import {
  createMethod,
  type FitContext,
  type Learner,
  toTrainingSet,
  type TrainingSet,
} from "@metafactor/learning";
import type { Matrix } from "@metafactor/matrix";
import { createKFoldResampling, leaveOneStudyOutResampling } from "@metafactor/resampling";
import { getByName, type PreparedStudies } from "@metafactor/study";
import { defineTask, withStage, type Ref, type TaskRunner } from "@metafactor/task";
import { getHorizons } from "@metafactor/validation";
import type { FactorAnalysisResults, GeneStatistics, MetaSignature } from "../types";
import { createFactorModelMethod, toFactorSpace } from "./factor-benchmark";
import { summarizePanel } from "./panel";
import { findPooledFactors } from "./pooled-factors";
import { compareShenSignatures } from "./shen-comparisons";
import {
  type BenchmarkResult,
  createComparators,
  getExternalStudies,
  getMaxFoldCount,
  runBenchmark,
  selectResamplings,
  toDataset,
} from "./validation";

export const describeGenesTask = defineTask({
  kind: "pipeline.gene-statistics",
  service: "survival",
  async run(training: TrainingSet[], { load, save }) {
    const pool = poolStudies(await loadStandardizedCohorts(training, load));
    const studyCounts = sumOverStudies(pool, () => () => 1);
    return save<GeneStatistics>({
      genes: pool.genes,
      coxScores: computeCoxScores(pool),
      studyCounts,
    });
  },
});

/** For each of `candidates`, whether it has any gene of the `training` studies. */
export const checkGeneOverlapTask = defineTask({
  kind: "pipeline.gene-overlap",
  service: "survival",
  async run(input: Record<"training" | "candidates", Ref<Matrix>[]>, { load }) {
    const loadGenes = async (expression: Ref<Matrix>) => (await load(expression)).rowIds;
    const genes = new Set((await Promise.all(input.training.map(loadGenes))).flat());
    return (await Promise.all(input.candidates.map(loadGenes))).map((ids) =>
      ids.some((id) => genes.has(id)),
    );
  },
});

/** Fits every selected method to the pooled studies, and tests it in each study left out in turn or, with one study, by cross-validation. */
export async function findMetaSignature(
  run: TaskRunner,
  analysis: Analysis,
  prepared: PreparedStudies,
  factorFindings: Promise<FactorAnalysisResults>,
): Promise<BenchmarkResult & { meta: MetaSignature }> {
  const section = analysis.metaSignature!;
  const studies = section.studies.map((name) => getByName(prepared.studies, name));
  const hasCovariates = studies.some(({ covariateTable }) => covariateTable);
  const names = getMethodNames(section).filter(
    (name) => hasCovariates || !findLearner(name)!.usesCovariates,
  );
  const training = studies.map(toDataset);
  const candidates = getExternalStudies(analysis, prepared, studies);
  const hasOverlap = await withStage(run, "meta-signature")(checkGeneOverlapTask, {
    training: studies.map(({ expression }) => expression),
    candidates: candidates.map(({ expression }) => expression),
  });
  const external = candidates.filter((_, index) => hasOverlap[index]);

  // An input error in the factor search skips the method `factors`, with the error's message as the reason.
  const pooledFactors = names.includes(factorsLearner.name)
    ? findPooledFactors(run, studies, factorFindings, analysis).catch(
        (error: unknown) => getInputProblems(error)[0].message,
      )
    : undefined;
  const context: FitContext = {
    run: (task, input, stage = "meta-signature") => run(task, input, stage),
    seed: analysis.seed,
    horizons: getHorizons(analysis.appraisal.settings),
    pool: training.map(({ features }) => features),
    async getFactorSpace(source) {
      const space = source === "pool" ? await pooledFactors : (await factorFindings).factors;
      return toFactorSpace(space as Exclude<typeof space, string | undefined>);
    },
  };
  // Other learners' parameters are stripped, so that they do not enter this learner's task ids.
  const getParams = ({ paramsSchema }: Learner) => {
    const params = paramsSchema?.strip().parse({ ...section.settings, ...section.poe }) ?? {};
    const assay = prepared.geneLists.find(({ name }) => name === params.panelGenes);
    return { ...params, ...(assay && { assayGenes: assay.weights }) } as never;
  };
  const createSelectedMethod = async (name: string) => {
    if (name === factorsLearner.name && typeof (await pooledFactors) === "string") return undefined;
    const learner = findLearner(name)!;
    return createMethod(learner, getParams(learner));
  };
  const { folds, repeats = DEFAULT_REPEAT_COUNT } = analysis.appraisal;
  const crossValidation =
    studies.length === 1
      ? { folds: folds ?? Math.min(DEFAULT_FOLD_COUNT, getMaxFoldCount(studies)), repeats }
      : undefined;
  const primary = crossValidation
    ? createKFoldResampling(crossValidation.folds, analysis.seed, repeats)
    : leaveOneStudyOutResampling;
  const others = selectResamplings(analysis, studies, external, { folds: 0, repeats: 1 });
  const benchmark = {
    context,
    training,
    randomSignatureCount: analysis.appraisal.settings.randomSignatures,
  };

  // The factor workflow fits and validates its own model, so only `primary` is added here.
  const [result, factorResult, geneStatistics, panel] = await Promise.all([
    runBenchmark({
      ...benchmark,
      methods: [
        ...names.filter((name) => name !== factorModelLearner.name).map(createSelectedMethod),
        ...createComparators(prepared),
      ],
      resamplings: [primary, ...others.filter(({ name }) => name !== primary.name)],
    }),
    names.includes(factorModelLearner.name)
      ? runBenchmark({
          ...benchmark,
          methods: [createFactorModelMethod(analysis)],
          resamplings: [primary],
        })
      : undefined,
    context.run(describeGenesTask, training.map(toTrainingSet)),
    names.includes(panelLearner.name)
      ? primary
          .createSplits(withStage(run, "validation"), training)
          .then((splits) => summarizePanel(context, primary.name, splits, getParams(panelLearner)))
      : undefined,
    pooledFactors,
  ]);
  const predictions = [...result.predictions, ...(factorResult?.predictions ?? [])];
  const methods = names.filter((name) => predictions.some(({ method }) => method === name));
  if (methods.length === 0) {
    throw createInputError({
      message: `The method factors cannot be fitted. ${(await pooledFactors) as string}`,
      remedy: "Select another method.",
    });
  }
  const heldOut = predictions
    .filter(({ method, resampling }) => method === methods[0] && resampling === primary.name)
    .map(({ prediction }) => prediction);
  const pool = prepared.pool!;
  const meta = {
    methods,
    crossValidation,
    studies: pool.studies,
    commonGenes: pool.commonGenes,
    allGenes: pool.allGenes,
    settings: section.settings,
    endpoints: section.studies.map((name) =>
      inferEndpoint(getByName(analysis.studies, name).outcome!),
    ),
    geneStatistics,
    panel,
    untestedStudies: candidates.filter((_, index) => !hasOverlap[index]).map(({ name }) => name),
    hasTooManyFolds: (analysis.appraisal.folds ?? 0) > getMaxFoldCount(studies),
    factors: await pooledFactors,
    shen: names.includes(poeLearner.name)
      ? await compareShenSignatures(context, training, pool, getParams(poeLearner), heldOut)
      : undefined,
  };
  return { models: result.models, predictions, meta };
}
