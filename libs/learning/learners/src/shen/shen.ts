// The classifier of Shen et al., on the probability of expression or on standardised expression.
import {
  type Classifier,
  classifierSettings,
  classifierTask,
  computeRiskIndex,
  type PoolingScale,
  POOLING_SCALES,
} from "@metafactor/classifier";
import {
  type PredictionFeatures,
  type FitContext,
  getTumorIds,
  type KnownOutcomes,
  type Learner,
  type Prediction,
  type TrainingSet,
} from "@metafactor/learning";
import { createAligner, createMatrixFromRows, type Matrix } from "@metafactor/matrix";
import { poeSettings } from "@metafactor/poe";
import { MIN_COVERAGE } from "@metafactor/projection";
import { defineTask, type Ref } from "@metafactor/task";
import { z } from "zod";
import { computeWeightCoverage, geneWeightsSchema } from "../gene-weights";
import {
  transformPoolStudy,
  type TransformSettings,
  transformStudy,
  transformTasks,
} from "./transform";

const paramsSchema = classifierSettings.extend(poeSettings.shape);
export type ShenParams = z.output<typeof paramsSchema>;

/** `genes` are the training studies' common genes. Both scales depend on all of them. */
const modelSchema = z.object({
  genes: z.array(z.string()),
  signature: geneWeightsSchema,
  transform: z.object({
    scale: z.enum(POOLING_SCALES),
    seed: z.number(),
    chainSettings: poeSettings,
  }),
});
type ShenModel = z.output<typeof modelSchema>;

const createModel = defineTask({
  kind: "learner.shen.model",
  service: "projection",
  async run(
    input: { classifier: Ref<Classifier>; genes: Ref<string[]>; transform: TransformSettings },
    { load, save },
  ) {
    const selected = (await load(input.classifier)).genes;
    const genes = selected.map(({ gene }) => gene);
    const weights = selected.map(({ weight }) => weight);
    const model = { genes: await load(input.genes), signature: { genes, weights } };
    return {
      model: await save<ShenModel>({ ...model, transform: input.transform }),
      weights: await save(createMatrixFromRows(["weight"], genes, [weights])),
    };
  },
});

/** The classifier's leave-one-out risk indices, in the order of each study's known outcomes. */
const selectLeaveOneOutRiskTask = defineTask({
  kind: "learner.shen.leave-one-out-risk",
  service: "projection",
  async run(
    input: {
      classifier: Ref<Classifier>;
      cohorts: { values: Ref<Matrix>; outcomes: Ref<KnownOutcomes> }[];
    },
    { load, save },
  ) {
    const { indices } = await load(input.classifier);
    const scores = input.cohorts.map(async ({ values, outcomes }, study) => {
      const { samples } = await load(outcomes);
      return createAligner((await load(values)).columnIds, samples)(indices[study]);
    });
    return save<Float64Array[]>(await Promise.all(scores));
  },
});

/** `genes` is absent if the study has too few of the signature's genes to justify a POE fit. */
const readTransform = defineTask({
  kind: "learner.shen.read-transform",
  service: "projection",
  async run(input: { model: Ref<ShenModel>; features: PredictionFeatures }, { load, save }) {
    const { genes, signature, transform } = await load(input.model);
    const coverage = computeWeightCoverage(signature, await load(input.features.expression));
    return { transform, genes: coverage >= MIN_COVERAGE ? await save(genes) : undefined };
  },
});

const predictTask = defineTask({
  kind: "learner.shen.predict",
  service: "projection",
  async run(
    input: { model: Ref<ShenModel>; features: PredictionFeatures; values?: Ref<Matrix> },
    { load, save },
  ) {
    const { signature } = await load(input.model);
    const expression = await load(input.features.expression);
    const samples = getTumorIds(expression, input.features.normals);
    const genes = signature.genes.map((gene, index) => ({
      gene,
      weight: signature.weights[index],
    }));
    const coverage = computeWeightCoverage(signature, expression);
    return save<Prediction>({
      samples,
      risk: input.values
        ? computeRiskIndex({ genes }, await load(input.values))
        : new Float64Array(samples.length).fill(NaN),
      coverage,
      geneCount: genes.length,
      warnings: [],
    });
  },
});

/** `studies` has the transformed values of each training set. */
export async function trainShenClassifier(
  context: FitContext,
  training: TrainingSet[],
  scale: PoolingScale,
  { chains, maxSweeps, ...settings }: ShenParams,
) {
  const studies = await Promise.all(
    training.map(({ features }) =>
      transformPoolStudy(context, features, scale, { chains, maxSweeps }),
    ),
  );
  const cohorts = training.map(({ outcomes, repeats }, index) => ({
    values: studies[index].values,
    outcomes,
    repeats,
  }));
  return {
    studies,
    cohorts,
    settings,
    classifier: await context.run(classifierTask, { cohorts, settings }),
  };
}

function defineShenLearner(
  scale: PoolingScale,
  description: string,
): Learner<ShenParams, ShenModel> {
  return {
    name: scale,
    description,
    paramsSchema,
    selectsFrom: "common genes",
    modelFormat: modelSchema,
    tasks: [...transformTasks, createModel, selectLeaveOneOutRiskTask, readTransform, predictTask],
    async fit(context, training, params) {
      const { studies, cohorts, classifier } = await trainShenClassifier(
        context,
        training,
        scale,
        params,
      );
      const [{ genes, settings: transform }] = studies;
      return {
        ...(await context.run(createModel, { classifier, genes, transform })),
        crossFittedRisk: await context.run(selectLeaveOneOutRiskTask, { classifier, cohorts }),
        convergence: studies.flatMap(({ poe }) => poe?.convergence ?? []),
      };
    },
    async predict(run, model, features) {
      const { genes, transform } = await run(readTransform, { model, features });
      const transformed = genes && (await transformStudy(run, features, genes, transform));
      return run(predictTask, { model, features, values: transformed?.values });
    },
  };
}

export const poeLearner = defineShenLearner(
  "poe",
  "Shen et al.: logistic weights on the probability of expression, common genes",
);
export const standardizedLearner = defineShenLearner(
  "standardized",
  "The comparator of Shen et al.: logistic weights on standardised expression, common genes",
);
