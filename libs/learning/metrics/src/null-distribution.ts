// Draws random signatures in the same splits as the methods that they are compared with.
import { alignOutcomes } from "@metafactor/evaluation";
import {
  type Dataset,
  groupByTestStudy,
  type Split,
  type TestStudy,
  type TrainingSet,
} from "@metafactor/learning";
import { type Matrix, createRange } from "@metafactor/matrix";
import { deriveSubstream } from "@metafactor/mcmc";
import { defineTask, type Ref, type TaskRunner } from "@metafactor/task";
import {
  type DrawRange,
  computeGeneStatistics,
  computeRandomConcordances,
  type RandomSignatures,
  computeTrainingWeights,
} from "@metafactor/validation";
import { selectKnownPatients } from "./cohorts";

const DRAWS_PER_TASK = 500;

const evidenceTask = defineTask({
  kind: "metrics.gene-evidence",
  service: "survival",
  async run(input: { expression: Ref<Matrix> } & Pick<TrainingSet, "outcomes">, { load, save }) {
    const expression = await load(input.expression);
    const { years, events } = alignOutcomes(expression.columnIds, await load(input.outcomes));
    return save(computeGeneStatistics(expression, years, events));
  },
});

const weightsTask = defineTask({
  kind: "metrics.random-weights",
  service: "survival",
  async run(splits: Ref<Matrix>[][], { load, save }) {
    const evidence = splits.map((studies) => Promise.all(studies.map(load)));
    return save(computeTrainingWeights(await Promise.all(evidence)));
  },
});

interface DrawInput extends Pick<Dataset, "clinical">, Pick<TestStudy, "splits"> {
  expression: Ref<Matrix>;
  /** Splits × genes. */
  weights: Ref<Matrix>;
  /** The gene weights of each method's model. */
  models: Ref<Matrix>[];
  draws: DrawRange;
}

const drawTask = defineTask({
  kind: "metrics.random-signatures",
  service: "projection",
  async run(input: DrawInput, { load, save }) {
    const clinical = await load(input.clinical);
    const splitIndices = new Map<string, number>();
    for (const split of input.splits) {
      for (const id of split.samples ? await load(split.samples) : clinical.samples)
        splitIndices.set(id, split.index);
    }
    const { patients, outcomes } = selectKnownPatients(clinical);
    const samples = patients.map((patient) => clinical.samples[patient]);
    const cohort = { samples, outcomes, sets: samples.map((id) => splitIndices.get(id)!) };
    const genes = (await Promise.all(input.models.map(load))).map(({ columnIds }) => columnIds);
    const [expression, weights] = [await load(input.expression), await load(input.weights)];
    return save(computeRandomConcordances(expression, cohort, weights, genes, input.draws));
  },
});

export const nullDistributionTasks = [evidenceTask, weightsTask, drawTask];

/** For each test study, blocks of draws. Each block has an entry for each of `models`. */
export async function drawRandomSignatures(
  run: TaskRunner,
  splits: Split[],
  models: Ref<Matrix>[],
  { seed, drawCount }: { seed: number; drawCount: number },
): Promise<Map<string, Ref<RandomSignatures[]>[]>> {
  if (drawCount === 0) return new Map();
  const evidence = splits.map(({ training }) =>
    Promise.all(
      training.map(({ features: { expression }, outcomes }) =>
        run(evidenceTask, { expression, outcomes }),
      ),
    ),
  );
  const weights = await run(weightsTask, await Promise.all(evidence));
  const blocks = createRange(Math.ceil(drawCount / DRAWS_PER_TASK)).map((block) => ({
    stream: deriveSubstream(seed, "random signatures"),
    first: block * DRAWS_PER_TASK,
    count: Math.min(DRAWS_PER_TASK, drawCount - block * DRAWS_PER_TASK),
  }));
  const studies = groupByTestStudy(splits).map(async ({ dataset, splits }) => {
    const { clinical, features } = dataset;
    const input = { clinical, expression: features.expression, splits, weights, models };
    const results = blocks.map((draws) => run(drawTask, { ...input, draws }));
    return [features.study, await Promise.all(results)] as const;
  });
  return new Map(await Promise.all(studies));
}
