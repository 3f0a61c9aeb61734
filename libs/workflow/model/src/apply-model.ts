import type { CovariateTable } from "@metafactor/covariates";
import { createInputError, type MetafactorError } from "@metafactor/errors";
import type { RiskScores } from "@metafactor/learners";
import { getScores } from "@metafactor/learning";
import { type Matrix, getRows, selectRowsById, hasVariation } from "@metafactor/matrix";
import {
  formatCoverage,
  getMinGeneCount,
  MIN_COVERAGE,
  type Projection,
  requireMinSampleCount,
} from "@metafactor/projection";
import type { NewSampleOptions } from "@metafactor/study";
import { createInlineRunner } from "@metafactor/task";
import { getLinearScores } from "./references";
import { createSavedPredictor, unpackModel } from "./saved-learner";
import { isJsonModel, isMetaModel } from "./type-guards";
import type { JsonModel, ReferenceScorableModel, SavedModel } from "./types";

/** Returns the options that match the rows of a new file to the genes of `model`. */
export function getGeneMatchingOptions(
  model: ReferenceScorableModel | JsonModel,
): Pick<NewSampleOptions, "joinBy" | "genes" | "platforms"> {
  const { joinBy } = model;
  if (isJsonModel(model) || isMetaModel(model)) {
    const keys = isJsonModel(model) ? model.parameters.genes : model.scores.weights.columnIds;
    const genes = keys.map((key, gene) => ({ key, symbol: model.symbols[gene] }));
    return { joinBy, genes, platforms: model.platforms };
  }
  return {
    joinBy,
    genes: model.projection.genes.ids.map((key, gene) => ({ key, ...model.probes[gene] })),
    platforms: model.references?.map(({ features }) => features),
  };
}

/** Scores a cohort (the model's keys × samples). A score with too little coverage is NaN. */
export async function applyModel(
  saved: SavedModel,
  expression: Matrix,
  covariates?: CovariateTable,
): Promise<Projection & RiskScores> {
  requireMinSampleCount(expression);
  const { learner, model } = unpackModel(saved);
  const { run, load, save } = createInlineRunner();
  const features = {
    study: "",
    expression: await save(expression),
    covariates: covariates && (await save(covariates)),
  };
  const prediction = await load(
    await createSavedPredictor(learner)(run, await save(model), features),
  );
  const { risk, warnings } = prediction;
  return { ...getScores(prediction, saved.method), risk, warnings };
}

/** Throws an input error if `applyModel` set every score of `expression` to NaN. */
export function requireScores(
  model: SavedModel,
  expression: Matrix,
  { scores, warnings }: Projection & RiskScores,
): void {
  if (!scores.values.every(Number.isNaN)) return;
  if (isJsonModel(model)) throw createInputError({ message: warnings.join(" ") });
  const modelRows = selectRowsById(expression, getLinearScores(model).weights.columnIds);
  throw createTooFewGenesError(model, getRows(modelRows).filter(hasVariation).length);
}

export function createTooFewGenesError(
  model: ReferenceScorableModel,
  geneCount: number,
): MetafactorError {
  const modelGeneCount = getLinearScores(model).weights.columnIds.length;
  const minGeneCount = getMinGeneCount(modelGeneCount);
  const cause =
    geneCount < minGeneCount
      ? `at least ${minGeneCount} are required`
      : `their coverage is under the minimum of ${formatCoverage(MIN_COVERAGE)}`;
  return createInputError({
    message: `Too few genes to score: the samples have usable values for ${geneCount} of the model's ${modelGeneCount} genes, and ${cause}.`,
    remedy:
      "Give all rows of the platform, and check that the row ids or `--features` identify the model's genes.",
  });
}
