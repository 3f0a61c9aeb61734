import { createInputError } from "@metafactor/errors";
import type { JsonModel, MetaModel, ReferenceScorableModel, SavedModel } from "./types";

export function isMetaModel(model: ReferenceScorableModel): model is MetaModel {
  return "scores" in model;
}

export function isJsonModel(model: ReferenceScorableModel | JsonModel): model is JsonModel {
  return "learner" in model;
}

export function requireReferenceSupport(
  model: SavedModel,
): ReferenceScorableModel & { method: string } {
  if (!isJsonModel(model)) return model;
  throw createInputError({
    message: `A model of the method "${model.method}" scores only cohorts, and cannot use a reference.`,
    remedy: "Omit `--reference`, or use a linear or factor model, such as meta/model.mfm.",
  });
}
