import type { Matrix } from "@metafactor/matrix";
import { defineTask, type Ref } from "@metafactor/task";
import { standardizeFeatures } from "./candidates";

/** Runs on the ingest service, so that factor workers fetch only its result, which is half the size. */
export const prepareFeaturesTask = defineTask({
  kind: "factor.prepare",
  service: "ingest",
  run: async (expression: Ref<Matrix>, { load, save }) =>
    save(standardizeFeatures(await load(expression))),
});
