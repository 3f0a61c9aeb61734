// What the factor learners share: a risk score that is linear in the scores of a `FactorSpace`.
import type {
  FactorSpace,
  PredictionFeatures,
  Learner,
  Prediction,
  TrainingSet,
} from "@metafactor/learning";
import { computeDotProduct, type Matrix, getRows, selectRowsById } from "@metafactor/matrix";
import {
  type ScoreCoverage,
  projectSamples,
  type ProjectionModel,
  projectTask,
} from "@metafactor/projection";
import { computeRiskScores, type RiskTerm } from "@metafactor/survival";
import { defineTask, type Ref, type TaskRunner, type TaskContext } from "@metafactor/task";
import { sortGeneWeights } from "../gene-weights";
import { computeRiskCoverage, getScoreCoefficient, predictRisk } from "./predict-risk";

export type FactorSpaceRefs = Omit<FactorSpace, "convergence">;

export interface FactorRiskModel {
  projection: ProjectionModel;
  risk: RiskTerm[];
  /** A study in the factor fit has these scores in place of projected ones. A model file has none. */
  fittedScores?: { study: string; scores: Matrix }[];
}

export interface ScoredTrainingSet extends Pick<TrainingSet, "outcomes"> {
  /** Factors, then standardised signatures, × samples. */
  scores: Ref<Matrix>;
}

/** The variables of the factor fit that are not signature scores. */
export function getModelGenes({ factors, anchors }: ProjectionModel): string[] {
  return factors.loadings.rowIds.filter((id) => !anchors.includes(id));
}

/** The genes × factors part of the fit's loadings. */
export async function loadGeneLoadings(space: FactorSpaceRefs, load: TaskContext["load"]) {
  const { loadings } = await load(space.fit);
  return selectRowsById(loadings, getModelGenes(await load(space.projection)));
}

/** A score that the study's genes cannot determine gets 0, its mean. */
const selectScores = defineTask({
  kind: "learner.factor-risk.projected-scores",
  service: "projection",
  async run(projection: Ref<{ scores: Matrix }>, { load, save }) {
    const { scores } = await load(projection);
    return save({ ...scores, values: scores.values.map((value) => value || 0) });
  },
});

/** The studies of the factor fit come in its order, so that the order of `training` has no effect. */
export function scoreTrainingSets(
  run: TaskRunner,
  { projection: model, fittedScores }: FactorSpaceRefs,
  training: TrainingSet[],
): Promise<ScoredTrainingSet[]> {
  const findIndex = ({ features }: TrainingSet) =>
    fittedScores.findIndex(({ study }) => study === features.study);
  const studies = training
    .toSorted((a, b) => findIndex(a) - findIndex(b))
    .map(async (set) => {
      const { outcomes, features } = set;
      if (findIndex(set) >= 0) return { outcomes, scores: fittedScores[findIndex(set)].scores };
      const input = { model, expression: features.expression, forDisplay: false };
      return { outcomes, scores: await run(selectScores, await run(projectTask, input)) };
    });
  return Promise.all(studies);
}

/** A gene's weight is its loading on the risk score. */
export async function saveFactorRiskModel(
  space: FactorSpaceRefs,
  risk: RiskTerm[],
  { load, save }: TaskContext,
) {
  const projection = await load(space.projection);
  const loadings = await loadGeneLoadings(space, load);
  const coefficients = loadings.columnIds.map((factor) => getScoreCoefficient(risk, factor));
  const weights = getRows(loadings).map((row) => computeDotProduct(row, coefficients));
  const fittedScores = await Promise.all(
    space.fittedScores.map(async ({ study, scores }) => ({ study, scores: await load(scores) })),
  );
  return {
    model: await save<FactorRiskModel>({ projection, risk, fittedScores }),
    weights: await save(sortGeneWeights(loadings.rowIds, weights)),
  };
}

const predictTask = defineTask({
  kind: "learner.factor-risk.predict",
  service: "projection",
  async run(
    { model, features }: { model: Ref<FactorRiskModel>; features: PredictionFeatures },
    { load, save },
  ) {
    const { projection, risk: terms, fittedScores = [] } = await load(model);
    const { loadings } = projection.factors;
    const geneCount = getModelGenes(projection).length;
    const fitted = fittedScores.find(({ study }) => study === features.study)?.scores;
    if (fitted) {
      const coverage = fitted.rowIds.map((name, row): ScoreCoverage => {
        const kind = row < loadings.columnIds.length ? "factor" : "signature";
        return { name, kind, coverage: 1, withheld: false };
      });
      return save<Prediction>({
        samples: fitted.columnIds,
        risk: computeRiskScores(terms, fitted),
        coverage: 1,
        geneCount,
        components: { scores: fitted, coverage },
        warnings: [],
      });
    }
    const projected = projectSamples(projection, await load(features.expression));
    const { scores, coverage } = projected;
    return save<Prediction>({
      samples: scores.columnIds,
      ...predictRisk(terms, projected),
      coverage: computeRiskCoverage(terms, projected) || 0,
      geneCount,
      components: { scores, coverage },
    });
  },
});

export const factorRiskPredictor: Pick<
  Learner<never, FactorRiskModel>,
  "modelFormat" | "hasAbsoluteRisk" | "tasks" | "predict"
> = {
  hasAbsoluteRisk: true,
  modelFormat: "factor",
  tasks: [selectScores, predictTask],
  predict: (run, model, features) => run(predictTask, { model, features }),
};
