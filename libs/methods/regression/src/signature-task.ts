import { defineTask, type Ref } from "@metafactor/task";
import type { RegressionFit } from "./sampler";
import { computeSignatureWeights } from "./signature";

export const signatureWeightsTask = defineTask({
  kind: "pipeline.signature-weights",
  service: "regression",
  run: async ({ fit, terms }: { fit: Ref<RegressionFit>; terms: string[] }, { load, save }) =>
    save(computeSignatureWeights(await load(fit), terms)),
});
