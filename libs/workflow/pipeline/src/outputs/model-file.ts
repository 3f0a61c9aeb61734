import type { Analysis, JoinBy } from "@metafactor/analysis";
import type { RiskModel } from "@metafactor/classifier";
import {
  combinedLearner,
  factorModelLearner,
  type FactorRiskModel,
  findLearner,
  panelLearner,
  recommendedLearner,
} from "@metafactor/learners";
import { selectTumors } from "@metafactor/learning";
import { encodeModel, type ReferenceScorableModel, attachReference } from "@metafactor/model";
import { MIN_SAMPLE_COUNT } from "@metafactor/projection";
import { getByName, getCohortNames, type PreparedStudy } from "@metafactor/study";
import { defineTask, type TaskRunner, type TaskContext } from "@metafactor/task";
import type { AnalysisResults, FittedMethod, ResultFile } from "../types";
import { createSafeFileNames, META_MODEL_PATH, MODEL_DIRECTORY, MODEL_PATH } from "./paths";
import { mergeProbes } from "./probe-lookup";

type SourceStudy = Pick<
  PreparedStudy,
  "name" | "expression" | "genes" | "normalization" | "normals"
>;

interface ModelInput extends Pick<
  FittedMethod,
  "method" | "learner" | "model" | "weights" | "calibration"
> {
  joinBy: JoinBy;
  /** The studies that supply the probe ids and the references. */
  studies: SourceStudy[];
}

const FIXED_PATHS = new Map([
  [factorModelLearner.name, MODEL_PATH],
  [recommendedLearner.name, META_MODEL_PATH],
  [panelLearner.name, "meta/panel.mfm"],
  [combinedLearner.name, "meta/combined.mfm"],
]);

export const modelFileTask = defineTask({
  kind: "pipeline.model",
  service: "projection",
  async run({ joinBy, method, learner, studies, ...refs }: ModelInput, { load, save }) {
    const { byStudy, probes } = await mergeProbes(studies, load);
    const describeGenes = (keys: string[]) => ({
      joinBy,
      symbols: keys.map((key) => probes.get(key)!.symbol),
      platforms: byStudy.map((lookup) => keys.map((key) => lookup.get(key)?.feature ?? null)),
    });
    const { modelFormat } = findLearner(learner)!;
    const stored = await load(refs.model);
    const calibration = refs.calibration && (await load(refs.calibration));
    if (typeof modelFormat !== "string") {
      const parameters = modelFormat.parse(stored);
      const weightedGenes = (await load(refs.weights)).columnIds;
      const genes = describeGenes(parameters.genes);
      return save(
        encodeModel({ ...genes, method, learner, parameters, weightedGenes, calibration }),
      );
    }
    let model: ReferenceScorableModel;
    if (modelFormat === "linear") {
      const scores = stored as RiskModel;
      model = { ...describeGenes(scores.weights.columnIds), scores };
    } else {
      const { projection, risk } = stored as FactorRiskModel;
      // A gene list may have genes that no training study measures.
      const getProbe = (key: string) =>
        probes.get(key) ?? { feature: key, symbol: joinBy === "symbol" ? key : null };
      model = { joinBy, probes: projection.genes.ids.map(getProbe), projection, risk };
    }
    return save(
      encodeModel({ ...(await addReferences(model, studies, load)), method, calibration }),
    );
  },
});

/** Each training study that is large enough becomes a reference. */
async function addReferences(
  model: ReferenceScorableModel,
  studies: SourceStudy[],
  load: TaskContext["load"],
) {
  for (const { name, normals, ...study } of studies) {
    const expression = selectTumors(await load(study.expression), normals);
    if (expression.columnIds.length < MIN_SAMPLE_COUNT) continue;
    model = attachReference(model, {
      name,
      expression,
      normalization: await load(study.normalization),
      genes: await load(study.genes),
    });
  }
  return model;
}

export function writeModelFiles(
  run: TaskRunner,
  analysis: Analysis,
  findings: AnalysisResults,
): Promise<ResultFile[]> {
  const names = createSafeFileNames(findings.models.map(({ method }) => method));
  const getSourceStudy = (study: string): SourceStudy => {
    const { name, expression, genes, normalization, normals } = getByName(findings.studies, study);
    return { name, expression, genes, normalization, normals };
  };
  const files = findings.models.map(async (fitted, index) => {
    const { method, learner, model, weights, calibration } = fitted;
    // The factor workflow's model has no training studies if there is no survival search.
    const training =
      method === factorModelLearner.name ? analysis.factors!.studies : fitted.studies;
    const studies = (fitted.isComparator ? getCohortNames(analysis) : training).map(getSourceStudy);
    const input = {
      joinBy: analysis.joinBy,
      method,
      learner,
      model,
      weights,
      calibration,
      studies,
    };
    const path = FIXED_PATHS.get(method) ?? `${MODEL_DIRECTORY}/${names[index]}.mfm`;
    return { path, content: await run(modelFileTask, input) };
  });
  return Promise.all(files);
}
