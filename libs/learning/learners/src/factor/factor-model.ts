// The risk score of Merl et al.: a Weibull model average over factors and signature scores.
// For binary outcomes, a logistic regression on the same scores replaces it.
import { createInputError } from "@metafactor/errors";
import { hasTimes } from "@metafactor/evaluation";
import type { FitContext, KnownOutcomes, Learner, TrainingSet } from "@metafactor/learning";
import {
  concatenateColumns,
  type Matrix,
  selectColumnsById,
  stackRows,
  computeSum,
} from "@metafactor/matrix";
import { deriveSubstream } from "@metafactor/mcmc";
import {
  type SurvivalData,
  type SurvivalFit,
  survivalSearchTask,
  type SurvivalSettings,
} from "@metafactor/survival";
import { defineTask, type Ref } from "@metafactor/task";
import {
  factorRiskPredictor,
  type FactorRiskModel,
  type ScoredTrainingSet,
  saveFactorRiskModel,
  scoreTrainingSets,
  type FactorSpaceRefs,
} from "./factor-risk";
import { fitLogisticTerms } from "./logistic-terms";

interface CandidateInput {
  studies: (ScoredTrainingSet & { covariates?: Ref<Matrix> })[];
}

const collectCandidates = defineTask({
  kind: "learner.factor-model.candidates",
  service: "survival",
  async run(input: CandidateInput, { load, save }) {
    const allStudies = await Promise.all(
      input.studies.map(async ({ scores, covariates, outcomes }) => {
        const known = await load(outcomes);
        const matrices = await Promise.all([scores, ...(covariates ? [covariates] : [])].map(load));
        const parts = matrices.map((matrix) => selectColumnsById(matrix, known.samples));
        return { ...known, values: stackRows(...parts) };
      }),
    );
    // A study without an event has no baseline hazard, and no information on the coefficients.
    const informative = allStudies.filter(
      (study) => hasTimes(study) && computeSum(study.events) > 0,
    );
    const studies = informative.length > 0 ? informative : allStudies;
    const candidates = concatenateColumns(studies.map(({ values }) => values));
    const duplicate = candidates.rowIds.find((name, row, names) => names.indexOf(name) < row);
    if (duplicate !== undefined) {
      throw createInputError({
        message: `"${duplicate}" names both a term and a level of a covariate.`,
        remedy: "Give the term another name.",
      });
    }
    const concatenate = (getValues: (study: KnownOutcomes, index: number) => Iterable<number>) =>
      studies.flatMap((study, index) => [...getValues(study, index)]);
    return save<SurvivalData>({
      candidates,
      years: concatenate(({ years }) => years),
      events: concatenate(({ events }) => events),
      ...(allStudies.length > 1 && {
        studies: concatenate(({ samples }, index) => samples.map(() => index)),
      }),
    });
  },
});

const createModel = defineTask({
  kind: "learner.factor-model.model",
  service: "projection",
  run: async ({ space, fit }: { space: FactorSpaceRefs; fit?: Ref<SurvivalFit> }, context) =>
    saveFactorRiskModel(space, fit ? (await context.load(fit)).covariates : [], context),
});

const fitLogisticTask = defineTask({
  kind: "learner.factor-model.logistic",
  service: "projection",
  async run(input: { space: FactorSpaceRefs; studies: ScoredTrainingSet[] }, context) {
    const studies = input.studies.map(async ({ scores, outcomes }) => {
      const { samples, events } = await context.load(outcomes);
      return { events, scores: selectColumnsById(await context.load(scores), samples) };
    });
    return saveFactorRiskModel(input.space, fitLogisticTerms(await Promise.all(studies)), context);
  },
});

/** Searches the Weibull models of the studies' scores, with a baseline hazard for each study. */
export async function searchWeibullModels(
  {
    run,
    seed,
    stream = deriveSubstream(seed, "survival"),
  }: Pick<FitContext, "run" | "seed" | "stream">,
  candidates: CandidateInput,
  settings: SurvivalSettings,
): Promise<{ data: Ref<SurvivalData>; fit: Ref<SurvivalFit> }> {
  const data = await run(collectCandidates, candidates);
  return { data, ...(await run(survivalSearchTask, { data, settings, stream })) };
}

/** Without training sets, the model gives the factor scores and no risk score. */
export const factorModelLearner: Learner<SurvivalSettings | "logistic", FactorRiskModel> = {
  ...factorRiskPredictor,
  name: "factor-model",
  description: "Merl et al.: a Weibull model average over the factors and signatures",
  isOptIn: true,
  tasks: [collectCandidates, createModel, fitLogisticTask, ...factorRiskPredictor.tasks],
  async fit(context, training: TrainingSet[], settings) {
    const { convergence, ...space } = await context.getFactorSpace("analysis");
    const studies = await scoreTrainingSets(context.run, space, training);
    const search =
      settings === "logistic"
        ? undefined
        : await searchWeibullModels(context, { studies }, settings);
    const trained = await (search || studies.length === 0
      ? context.run(createModel, { space, fit: search?.fit })
      : context.run(fitLogisticTask, { space, studies }));
    return { ...trained, convergence: [convergence] };
  },
};
