import type { v1 } from "@metafactor/contracts";
import { type CovariateModel, covariateModelSchema } from "@metafactor/covariates";
import { type Matrix, createMatrixFromRows, getRow } from "@metafactor/matrix";
import { toJoinBy, toJoinKey } from "./join-key";
import type { MetaModel } from "./types";

export function toMetaMessage({ joinBy, symbols, platforms, scores }: MetaModel): v1.ISavedModel {
  const { weights, covariances, regression } = scores;
  return {
    joinKey: toJoinKey(joinBy),
    genes: weights.columnIds.map((key, gene) => ({ key, symbol: symbols[gene] ?? "" })),
    meta: {
      scores: weights.rowIds.map((name, row) => ({
        name,
        weights: [...getRow(weights, row)],
        covariances: [...getRow(covariances, row)],
      })),
      platforms: toPlatformMessages(platforms),
      regressionJson: regression && JSON.stringify(regression),
    },
  };
}

/** Undefined if `json` is empty or invalid. */
function parseRegression(json: string): CovariateModel | undefined {
  try {
    return covariateModelSchema.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}

export function isValidMetaMessage(
  { genes }: v1.SavedModel,
  { scores, platforms, regressionJson }: v1.SavedMetaModel,
): boolean {
  const isFiniteVector = (values: number[]) =>
    values.length === genes.length && values.every(Number.isFinite);
  return (
    scores.length > 0 &&
    (!regressionJson || parseRegression(regressionJson) !== undefined) &&
    scores.every(
      ({ weights, covariances }) => isFiniteVector(weights) && isFiniteVector(covariances),
    ) &&
    platforms.every(({ features }) => features.length === genes.length)
  );
}

export function fromMetaMessage(
  { genes, joinKey }: v1.SavedModel,
  { scores, platforms, regressionJson }: v1.SavedMetaModel,
  components?: Matrix,
): MetaModel {
  const createGeneMatrix = (field: "weights" | "covariances") =>
    createMatrixFromRows(
      scores.map(({ name }) => name),
      genes.map(({ key }) => key),
      scores.map((score) => score[field]),
    );
  return {
    joinBy: toJoinBy(joinKey),
    symbols: genes.map(({ symbol }) => symbol || null),
    platforms: fromPlatformMessages(platforms),
    scores: {
      weights: createGeneMatrix("weights"),
      covariances: createGeneMatrix("covariances"),
      components,
      ...(regressionJson && { regression: parseRegression(regressionJson) }),
    },
  };
}

export function toPlatformMessages(platforms: MetaModel["platforms"]): v1.IMetaPlatform[] {
  return platforms.map((features) => ({ features: features.map((feature) => feature ?? "") }));
}

export function fromPlatformMessages(platforms: v1.MetaPlatform[]): MetaModel["platforms"] {
  return platforms.map(({ features }) => features.map((feature) => feature || null));
}
