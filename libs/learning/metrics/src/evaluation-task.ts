import type {
  MetricTable,
  Prediction,
  ResamplingName,
  StudyPrediction,
} from "@metafactor/learning";
import { defineTask, type Ref } from "@metafactor/task";
import type { RandomSignatures } from "@metafactor/validation";
import type { EvaluatedStudy } from "./cohorts";
import { evaluateStudies, type EvaluationSettings, flipComparators } from "./evaluate";
import { allMetrics } from "./registry";

export interface ComparedPrediction extends StudyPrediction {
  isComparator?: boolean;
  /** Blocks of draws, and this method's index in each. */
  randomSignatures?: { blocks: Ref<RandomSignatures[]>[]; index: number };
}

/** The predictions and metrics of every method under one resampling. */
export interface ResamplingResult {
  resampling: ResamplingName;
  predictions: StudyPrediction[];
  metrics: Ref<MetricTable>;
}

/** Outcomes of test patients enter only here. The result's predictions include sign-flipped comparators. */
export const evaluationTask = defineTask({
  kind: "metrics.evaluate",
  service: "survival",
  async run(
    { predictions, settings }: { predictions: ComparedPrediction[]; settings: EvaluationSettings },
    { load, save },
  ): Promise<ResamplingResult> {
    const studies: (EvaluatedStudy & { source: StudyPrediction })[] = [];
    for (const { isComparator, randomSignatures, ...source } of predictions) {
      const blocks = await Promise.all(randomSignatures?.blocks.map(load) ?? []);
      const draws = blocks.map((block) => block[randomSignatures!.index]);
      studies.push({
        ...source,
        source,
        isComparator,
        prediction: await load(source.prediction),
        clinical: await load(source.clinical),
        randomSignatures: draws[0] && {
          genes: draws[0].genes,
          concordances: draws.flatMap(({ concordances }) => concordances),
        },
      });
    }
    const flipped = flipComparators(studies, settings);
    const flippedSources = flipped.map(async ({ source, method, prediction }) => ({
      ...source,
      method,
      prediction: await save<Prediction>(prediction),
    }));
    return {
      resampling: settings.resampling,
      predictions: [...studies.map(({ source }) => source), ...(await Promise.all(flippedSources))],
      metrics: await save(evaluateStudies([...studies, ...flipped], allMetrics, settings)),
    };
  },
});
