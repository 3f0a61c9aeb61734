// How the method `panel` depends on its size, and how stable its selection is between splits.
import { panelLearner, type PanelParams, selectPanelGenes } from "@metafactor/learners";
import {
  type FitContext,
  type Method,
  predictSplits,
  type ResamplingName,
  type Split,
  type StudyPrediction,
  toTrainingSet,
} from "@metafactor/learning";
import { getRow, type Matrix } from "@metafactor/matrix";
import { evaluateStudies, meanConcordanceMetric } from "@metafactor/metrics";
import type { PanelSummary } from "@metafactor/report";
import { defineTask, type Ref } from "@metafactor/task";

interface PanelInput {
  resampling: ResamplingName;
  /** Their components are the scores of the panels of each size. */
  predictions: StudyPrediction[];
  /** The weights of each split's panel. */
  panels: Ref<Matrix>[];
}

export const summarizePanelTask = defineTask({
  kind: "pipeline.panel",
  service: "survival",
  async run({ resampling, predictions, panels }: PanelInput, { load, save }) {
    const studies = await Promise.all(
      predictions.map(async (item) => ({
        ...item,
        prediction: await load(item.prediction),
        clinical: await load(item.clinical),
      })),
    );
    const sizes = studies[0].prediction.components!.scores.rowIds.flatMap((size, row) => {
      const scored = studies.map(({ prediction: { components, ...rest }, ...study }) => ({
        ...study,
        prediction: { ...rest, risk: getRow(components!.scores, row) },
      }));
      const settings = { resampling, horizons: [], goodOutcomeYears: 0 };
      const [mean] = evaluateStudies(scored, [meanConcordanceMetric], settings).rows;
      return Number.isNaN(mean.value) ? [] : { ...mean, size: Number(size) };
    });
    const genes = (await Promise.all(panels.map(load))).flatMap(({ columnIds }) => columnIds);
    const selections = [...Map.groupBy(genes, (gene) => gene)]
      .map(([gene, { length }]) => ({ gene, frequency: length / panels.length }))
      .sort((a, b) => b.frequency - a.frequency);
    return save<PanelSummary>({ sizes, selections, splitCount: panels.length });
  },
});

export async function summarizePanel(
  context: FitContext,
  resampling: ResamplingName,
  splits: Split[],
  params: PanelParams,
): Promise<Ref<PanelSummary>> {
  const fit: Method["fit"] = async (fitContext, training) => {
    const { trained, path } = await selectPanelGenes(
      fitContext,
      training.map(toTrainingSet),
      params,
    );
    return { model: path, weights: trained.weights };
  };
  const [predictions, ...fits] = await Promise.all([
    predictSplits(context, { name: panelLearner.name, learner: panelLearner, fit }, splits),
    ...splits.map(({ training }) => fit(context, training)),
  ]);
  const panels = fits.map(({ weights }) => weights);
  return context.run(summarizePanelTask, { resampling, predictions, panels });
}
