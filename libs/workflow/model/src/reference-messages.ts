import type { v1 } from "@metafactor/contracts";
import type { Matrix } from "@metafactor/matrix";
import { transformSchema } from "@metafactor/normalize";
import { fromComponentsMessage, toComponentsMessage } from "./component-messages";
import type { OffsetModel, ModelReference } from "./types";

export function toReferenceMessage(reference: ModelReference): v1.IModelReference {
  const { name, samples, normalization, features, occurrences, offsetModel } = reference;
  return {
    name,
    samples,
    occurrences,
    steps: normalization.steps,
    logOffset: normalization.logOffset,
    panelFeatures: normalization.panel.features,
    panelLevels: normalization.panel.levels,
    features: features.map((feature) => feature ?? ""),
    lows: [...reference.lows],
    highs: [...reference.highs],
    means: [...reference.means],
    spreads: [...reference.spreads],
    covariances: [...reference.covariances.values],
    offsetModel: offsetModel && {
      controls: offsetModel.controls,
      components: toComponentsMessage(offsetModel.components),
    },
  };
}

/**
 * Decodes a reference. Returns undefined if it is inconsistent with `weights`, the model's linear
 * score weights.
 */
export function fromReferenceMessage(
  saved: v1.ModelReference,
  weights: Matrix,
): ModelReference | undefined {
  const { name, samples, features, occurrences, lows, highs, means, spreads, covariances } = saved;
  const steps = transformSchema.array().safeParse(saved.steps).data;
  const panel = { features: saved.panelFeatures, levels: saved.panelLevels };
  const isConsistent =
    panel.features.length === panel.levels.length &&
    [features, occurrences, lows, highs, means, spreads].every(
      ({ length }) => length === weights.columnIds.length,
    ) &&
    covariances.length === weights.values.length &&
    [means, spreads, covariances].every((values) => values.every(Number.isFinite)) &&
    lows.every((low, gene) => low <= highs[gene]);
  const offsetModel = saved.offsetModel
    ? fromOffsetMessage(saved.offsetModel, weights.columnIds)
    : undefined;
  if (!steps || !isConsistent || (saved.offsetModel && !offsetModel)) return undefined;
  return {
    name,
    samples,
    occurrences,
    normalization: { steps, logOffset: saved.logOffset, panel },
    features: features.map((feature) => feature || null),
    lows: Float64Array.from(lows),
    highs: Float64Array.from(highs),
    means: Float64Array.from(means),
    spreads: Float64Array.from(spreads),
    covariances: { ...weights, values: Float64Array.from(covariances) },
    offsetModel,
  };
}

function fromOffsetMessage(saved: v1.OffsetModel, genes: string[]): OffsetModel | undefined {
  const controls = saved.controls.map(({ key, feature, occurrence, mean, spread }) => ({
    key,
    feature,
    occurrence,
    mean,
    spread,
  }));
  const components = fromComponentsMessage(saved.components, [
    ...genes,
    ...controls.map(({ key }) => key),
  ]);
  const isValid = controls.every(
    ({ mean, spread }) => Number.isFinite(mean + spread) && spread > 0,
  );
  return isValid && components ? { controls, components } : undefined;
}
