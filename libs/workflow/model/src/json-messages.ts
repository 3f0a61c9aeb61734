import type { v1 } from "@metafactor/contracts";
import type { Learner } from "@metafactor/learning";
import { toJoinBy, toJoinKey } from "./join-key";
import { fromPlatformMessages, toPlatformMessages } from "./meta-messages";
import type { JsonModel } from "./types";

export function toJsonMessage(model: JsonModel): v1.ISavedModel {
  const { learner, parameters, weightedGenes } = model;
  const platforms = toPlatformMessages(model.platforms);
  return {
    joinKey: toJoinKey(model.joinBy),
    genes: parameters.genes.map((key, gene) => ({ key, symbol: model.symbols[gene] ?? "" })),
    json: { learner, modelJson: JSON.stringify(parameters), weightedGenes, platforms },
  };
}

/** Undefined if `saved` does not match the schema of `learner`. */
export function fromJsonMessage(
  { genes, joinKey }: v1.SavedModel,
  saved: v1.SavedJsonModel,
  { modelFormat }: Learner,
): JsonModel | undefined {
  if (typeof modelFormat === "string") return undefined;
  const parameters = modelFormat.safeParse(JSON.parse(saved.modelJson)).data;
  const platforms = fromPlatformMessages(saved.platforms);
  if (!parameters || [parameters.genes, ...platforms].some(({ length }) => length !== genes.length))
    return undefined;
  return {
    joinBy: toJoinBy(joinKey),
    symbols: genes.map(({ symbol }) => symbol || null),
    platforms,
    learner: saved.learner,
    parameters,
    weightedGenes: saved.weightedGenes,
  };
}
