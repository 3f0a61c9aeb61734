// What all linear learners share: the model, and how it predicts.
import {
  type StudyPool,
  createLinearModel,
  type RiskModel,
  scoreCohort,
  computeStandardScores,
} from "@metafactor/classifier";
import { alignOutcomes } from "@metafactor/evaluation";
import {
  type PredictionFeatures,
  type Learner,
  type Prediction,
  selectTumors,
  type TrainedModel,
  type TrainingSet,
} from "@metafactor/learning";
import {
  computeStandardDeviation,
  createMatrixFromRows,
  getRows,
  computeMean,
  createRange,
  selectRows,
} from "@metafactor/matrix";
import { defineTask, type Ref, type TaskContext } from "@metafactor/task";
import { sortGeneWeights } from "../gene-weights";

export interface LinearFit {
  /** One for each of the pool's genes, which are standardised within each study. */
  weights: Float64Array;
  /** The value of `TrainedModel.crossFittedRisk`. */
  crossFittedRisk?: Float64Array[];
}

/** Each study's tumours as standard scores, with their outcomes. `genes` limits the rows. */
export function loadStandardizedCohorts(
  training: TrainingSet[],
  load: TaskContext["load"],
  genes?: Set<string>,
) {
  return Promise.all(
    training.map(async ({ features, outcomes }) => {
      const all = await load(features.expression);
      const rows =
        genes && createRange(all.rowIds.length).filter((row) => genes.has(all.rowIds[row]));
      const tumors = selectTumors(rows ? selectRows(all, rows) : all, features.normals);
      return {
        values: computeStandardScores(tumors),
        standardDeviations: Float64Array.from(getRows(tumors), (row) =>
          computeStandardDeviation(row),
        ),
        ...alignOutcomes(tumors.columnIds, await load(outcomes)),
      };
    }),
  );
}

/** The model of one score, with the `weights` of the pool's genes. */
export async function saveLinearModel(
  name: string,
  pool: StudyPool,
  { weights, crossFittedRisk }: LinearFit,
  save: TaskContext["save"],
): Promise<TrainedModel<RiskModel>> {
  const model = createLinearModel(pool, createMatrixFromRows([name], pool.genes, [weights]));
  return {
    model: await save(model),
    weights: await save(sortGeneWeights(model.weights.columnIds, model.weights.values)),
    crossFittedRisk: crossFittedRisk && (await save(crossFittedRisk)),
  };
}

const predictTask = defineTask({
  kind: "learner.linear.predict",
  service: "projection",
  async run(
    { features, ...input }: { model: Ref<RiskModel>; features: PredictionFeatures },
    { load, save },
  ) {
    const model = await load(input.model);
    const tumors = selectTumors(await load(features.expression), features.normals);
    const { risk, scores, coverage } = scoreCohort(model, tumors);
    return save<Prediction>({
      samples: tumors.columnIds,
      risk,
      coverage: computeMean(coverage.map((score) => score.coverage)),
      geneCount: model.weights.columnIds.length,
      components: coverage.length > 1 ? { scores, coverage } : undefined,
      warnings: [],
    });
  },
});

export const linearRiskPredictor: Pick<
  Learner<never, RiskModel>,
  "modelFormat" | "tasks" | "predict"
> = {
  modelFormat: "linear",
  tasks: [predictTask],
  predict: (run, model, features) => run(predictTask, { model, features }),
};
