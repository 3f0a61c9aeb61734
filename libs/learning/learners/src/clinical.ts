// The learners `clinical` and `combined`, which regress the outcome on clinical covariates.
import { standardizeRisk } from "@metafactor/calibration";
import type { RiskModel } from "@metafactor/classifier";
import {
  type CovariateModel,
  covariateModelSchema,
  fitCovariateModel,
  predictCovariateModel,
} from "@metafactor/covariates";
import {
  createMethod,
  crossFit,
  getTumorIds,
  type Learner,
  omitCovariates,
  type Prediction,
  type PredictionFeatures,
  type TrainingSet,
} from "@metafactor/learning";
import { createMatrix } from "@metafactor/matrix";
import { defineTask, type Ref } from "@metafactor/task";
import { z } from "zod";
import { recommendedLearner } from "./linear/recommended";

const clinicalModelSchema = z.object({
  genes: z.array(z.string()),
  regression: covariateModelSchema,
});
type ClinicalModel = z.output<typeof clinicalModelSchema>;

/** The model of `recommended`, with the regression on its standardised risk score and the covariates. */
export type CombinedModel = RiskModel & { regression: CovariateModel };

interface FitInput {
  training: { covariates: PredictionFeatures["covariates"]; outcomes: TrainingSet["outcomes"] }[];
  /** For `combined`: the model of `recommended`, and its cross-fitted scores. */
  expression?: { model: Ref<unknown>; scores: Ref<Float64Array[]> };
}

const selectInputs = (training: TrainingSet[]) =>
  training.map(({ features: { covariates }, outcomes }) => ({ covariates, outcomes }));

const fitTask = defineTask({
  kind: "learner.clinical.fit",
  service: "survival",
  async run({ training, expression }: FitInput, { load, save }) {
    const scores = expression && (await load(expression.scores));
    const cohorts = training.map(async ({ covariates, outcomes }, study) => ({
      ...(await load(outcomes)),
      covariates: covariates && (await load(covariates)),
      score: scores?.[study],
    }));
    const { model: regression, crossFittedRisk } = fitCovariateModel(await Promise.all(cohorts));
    const base = expression ? ((await load(expression.model)) as RiskModel) : { genes: [] };
    return {
      model: await save({ ...base, regression }),
      weights: await save(createMatrix(["weight"], [])),
      crossFittedRisk: await save(crossFittedRisk),
    };
  },
});

/** The model of `recommended` itself, so that its predictions are reused. */
const selectExpressionModelTask = defineTask({
  kind: "learner.clinical.expression-model",
  service: "projection",
  async run(model: Ref<CombinedModel>, { load, save }) {
    const entries = Object.entries(await load(model)).filter(([key]) => key !== "regression");
    return save(Object.fromEntries(entries) as RiskModel);
  },
});

const predictTask = defineTask({
  kind: "learner.clinical.predict",
  service: "projection",
  async run(
    input: {
      model: Ref<ClinicalModel | CombinedModel>;
      features: PredictionFeatures;
      expression?: Ref<Prediction>;
    },
    { load, save },
  ) {
    const { features } = input;
    const expression = input.expression && (await load(input.expression));
    const samples =
      expression?.samples ?? getTumorIds(await load(features.expression), features.normals);
    const risk = predictCovariateModel((await load(input.model)).regression, {
      samples,
      covariates: features.covariates && (await load(features.covariates)),
      score: expression && standardizeRisk(expression.risk),
    });
    const {
      coverage = Number(risk.some(Number.isFinite)),
      geneCount = 0,
      warnings = [],
    } = expression ?? {};
    return save<Prediction>({ samples, risk, coverage, geneCount, warnings });
  },
});

const common = {
  usesCovariates: true,
  hasAbsoluteRisk: true,
  tasks: [fitTask, selectExpressionModelTask, predictTask],
};

export const clinicalLearner: Learner<unknown, ClinicalModel> = {
  ...common,
  name: "clinical",
  description: "The clinical covariates alone, fitted to the training studies",
  modelFormat: clinicalModelSchema,
  async fit({ run }, training) {
    const trained = await run(fitTask, { training: selectInputs(training) });
    return { ...trained, model: trained.model as Ref<ClinicalModel> };
  },
  predict: (run, model, features) => run(predictTask, { model, features }),
};

export const combinedLearner: Learner<unknown, CombinedModel> = {
  ...common,
  name: "combined",
  description:
    "The clinical covariates and the recommended risk score, fitted to the training studies",
  paramsSchema: recommendedLearner.paramsSchema,
  modelFormat: "linear",
  async fit(context, training, params) {
    const method = createMethod(recommendedLearner, params);
    const trained = await method.fit(context, training);
    const expression = {
      model: trained.model,
      scores: await crossFit(context, method, training, trained),
    };
    const { model, crossFittedRisk } = await context.run(fitTask, {
      training: selectInputs(training),
      expression,
    });
    return { model: model as Ref<CombinedModel>, weights: trained.weights, crossFittedRisk };
  },
  async predict(run, model, features) {
    const expression = await recommendedLearner.predict(
      run,
      await run(selectExpressionModelTask, model),
      omitCovariates(features),
    );
    return run(predictTask, { model, features, expression });
  },
};
