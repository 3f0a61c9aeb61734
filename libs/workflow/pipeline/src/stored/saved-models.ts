import { getCovariateNames } from "@metafactor/covariates";
import { factorModelLearner, findLearner, geneScoreLearner } from "@metafactor/learners";
import { createMethod, type Method } from "@metafactor/learning";
import { createMatrix } from "@metafactor/matrix";
import {
  createSavedPredictor,
  decodeModel,
  getCovariateModel,
  unpackModel,
} from "@metafactor/model";
import type { ResultRecords } from "@metafactor/records";
import { defineTask, type Ref } from "@metafactor/task";

export type OpenedModel = Awaited<ReturnType<typeof openModelTask.run>>;

/** A model file as a trained model. Its `weights` are 0, and only name the genes. */
export const openModelTask = defineTask({
  kind: "pipeline.open-model",
  service: "projection",
  async run(input: { file: Ref<Uint8Array>; records: Ref<ResultRecords> }, { load, save }) {
    const saved = decodeModel({ name: "model.mfm", bytes: await load(input.file) });
    const { method, joinBy, calibration } = saved;
    const { learner, model, genes } = unpackModel(saved);
    const kind = method === factorModelLearner.name ? "factor" : "meta-signature";
    const { signatures } = await load(input.records);
    const regression = getCovariateModel(saved);
    const isComparator = learner === geneScoreLearner;
    return {
      method,
      learner: learner.name,
      joinBy,
      isComparator,
      covariates: regression ? getCovariateNames(regression) : [],
      studies: isComparator
        ? []
        : (signatures.find((signature) => signature.kind === kind)?.studies ?? []),
      model: await save(model),
      weights: await save(createMatrix(["weight"], genes)),
      calibration: calibration && (await save(calibration)),
      horizons: calibration?.horizons,
    };
  },
});

/** A saved model as a method that ignores its training sets. */
export function createSavedMethod({ method, model, weights, ...opened }: OpenedModel): Method {
  const learner = findLearner(opened.learner)!;
  const fit = () => Promise.resolve({ model, weights, calibration: opened.calibration });
  return createMethod({ ...learner, fit, predict: createSavedPredictor(learner) }, {}, method);
}
