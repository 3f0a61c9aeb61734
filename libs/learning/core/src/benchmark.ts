// Fits a method in every split of a resampling, and collects its predictions for each test study.
import { type AbsoluteRisk, mapAbsoluteRisk, standardizeRisk } from "@metafactor/calibration";
import {
  addScaledVector,
  createMatrix,
  computeMean,
  createIndexMap,
  getRow,
} from "@metafactor/matrix";
import { defineTask, type Ref } from "@metafactor/task";
import { fitAndCalibrate, predictAbsoluteRisk } from "./calibrate";
import type { Dataset } from "./dataset";
import type { FitContext, Method, Prediction } from "./learner";
import type { Split } from "./resampling";

/** The predictions for one study, each from a model that did not see that patient's outcome. */
export interface StudyPrediction {
  method: string;
  study: string;
  clinical: Dataset["clinical"];
  prediction: Ref<Prediction>;
}

/** A test study with the splits that test it. Without `samples`, a split tests the whole study. */
export interface TestStudy {
  dataset: Dataset;
  splits: { index: number; samples?: Ref<string[]> }[];
}

export function groupByTestStudy(splits: Split[]): TestStudy[] {
  const tests = splits.flatMap(({ test }, index) => test.map((part) => ({ ...part, index })));
  return [...Map.groupBy(tests, ({ dataset }) => dataset)].map(([dataset, parts]) => ({
    dataset,
    splits: parts.map(({ index, samples }) => ({ index, samples })),
  }));
}

export async function predictSplits(
  context: FitContext,
  method: Method,
  splits: Split[],
): Promise<StudyPrediction[]> {
  const { run } = context;
  const models = await Promise.all(
    splits.map(({ training, stream }) => fitAndCalibrate({ ...context, stream }, method, training)),
  );
  const predictions = groupByTestStudy(splits).map(async ({ dataset, splits }) => {
    const { features, clinical } = dataset;
    const parts = await Promise.all(
      splits.map(async ({ index, samples }) => ({
        samples,
        prediction: await predictAbsoluteRisk(run, method.learner, models[index], features),
      })),
    );
    const prediction = parts[0].samples
      ? await run(mergePredictionsTask, parts)
      : parts[0].prediction;
    return { method: method.name, study: features.study, clinical, prediction };
  });
  return Promise.all(predictions);
}

/**
 * The standard score of sample `column` under the sum of `scores`, whose models did not see its outcome.
 * A plain mean over repeats would shrink where the models disagree, which is where leaving a patient
 * out reverses a weak effect, and C would be below 0.5 on noise.
 */
function computeEnsembleScore(scores: Float64Array[], column: number): number {
  const scored = scores.filter((values) => Number.isFinite(values[column]));
  if (scored.length === 0) return NaN;
  const ensemble = new Float64Array(scored[0].length);
  for (const values of scored) addScaledVector(ensemble, values, 1);
  return standardizeRisk(ensemble)[column];
}

/** Takes each sample's prediction from the splits that test it, one in each repeat. Every part has the same samples. */
export const mergePredictionsTask = defineTask({
  kind: "learning.merge-predictions",
  service: "projection",
  async run(input: { prediction: Ref<Prediction>; samples?: Ref<string[]> }[], { load, save }) {
    const parts = await Promise.all(input.map(({ prediction }) => load(prediction)));
    const testIds = await Promise.all(input.map(({ samples }) => load(samples!)));
    const partIndices = new Map<string, number[]>();
    testIds.forEach((ids, part) => ids.forEach((id) => partIndices.getOrInsert(id, []).push(part)));
    const [first] = parts;
    const columns = createIndexMap(first.samples);
    const samples = first.samples.filter((id) => partIndices.has(id));
    const isRepeated = partIndices.values().some(({ length }) => length > 1);
    const mergeValues = (getValues: (part: Prediction) => Float64Array) => {
      const scores = parts.map(getValues).map((row) => (isRepeated ? standardizeRisk(row) : row));
      return Float64Array.from(samples, (id) => {
        const tested = partIndices.get(id)!.map((part) => scores[part]);
        const column = columns.get(id)!;
        return isRepeated ? computeEnsembleScore(tested, column) : tested[0][column];
      });
    };
    // Probabilities and percentiles keep their scale, so they are averaged over the repeats.
    const averageValues = (key: keyof AbsoluteRisk) =>
      Float64Array.from(samples, (id) => {
        const column = columns.get(id)!;
        const values = partIndices.get(id)!.map((part) => parts[part].absoluteRisk![key]![column]);
        const mean = computeMean(values.filter(Number.isFinite));
        return key === "isHighRisk" ? Math.round(mean) : mean;
      });

    const components = first.components && {
      coverage: first.components.coverage,
      scores: createMatrix(first.components.scores.rowIds, samples),
    };
    components?.scores.rowIds.forEach((_, row) =>
      getRow(components.scores, row).set(
        mergeValues((part) => getRow(part.components!.scores, row)),
      ),
    );
    return save<Prediction>({
      samples,
      risk: mergeValues(({ risk }) => risk),
      coverage: computeMean(parts.map(({ coverage }) => coverage)),
      geneCount: Math.round(computeMean(parts.map(({ geneCount }) => geneCount))),
      components,
      absoluteRisk:
        first.absoluteRisk && mapAbsoluteRisk(first.absoluteRisk, (_, key) => averageValues(key)),
      folds: samples.map((id) => partIndices.get(id)![0]),
      warnings: [...new Set(parts.flatMap(({ warnings }) => warnings))],
    });
  },
});
