import { type Analysis, DEFAULT_FOLD_COUNT } from "@metafactor/analysis";
import { factorModelLearner } from "@metafactor/learners";
import { createMethod, type FactorSpace, type Method } from "@metafactor/learning";
import { getByName, type PreparedStudies } from "@metafactor/study";
import { withStage, type TaskRunner } from "@metafactor/task";
import { getHorizons } from "@metafactor/validation";
import {
  type BenchmarkResult,
  createComparators,
  getExternalStudies,
  runBenchmark,
  selectResamplings,
  toDataset,
} from "./validation";

export function createFactorModelMethod({ survival }: Analysis): Method {
  return createMethod(factorModelLearner, survival?.settings ?? "logistic");
}

/** Copies only the properties of `FactorSpace`, so that other properties do not enter the task ids. */
export function toFactorSpace(space: FactorSpace): FactorSpace {
  const { fit, convergence, projection, fittedScores } = space;
  return { fit, convergence, projection, fittedScores };
}

/** Unless all of its studies have outcomes, the model has no risk score, and nothing is tested. */
export function benchmarkFactorModel(
  run: TaskRunner,
  analysis: Analysis,
  prepared: PreparedStudies,
  space: FactorSpace,
): Promise<BenchmarkResult> {
  const members = analysis.factors!.studies.map((name) => getByName(prepared.studies, name));
  const studies = members.every(({ outcomes }) => outcomes) ? members : [];
  const training = studies.map(toDataset);
  return runBenchmark({
    context: {
      run: withStage(run, "validation"),
      seed: analysis.seed,
      horizons: getHorizons(analysis.appraisal.settings),
      pool: training.map(({ features }) => features),
      getFactorSpace: () => Promise.resolve(toFactorSpace(space)),
    },
    training,
    methods: [
      createFactorModelMethod(analysis),
      ...(studies.length > 0 ? createComparators(prepared) : []),
    ],
    resamplings: selectResamplings(
      analysis,
      studies,
      getExternalStudies(analysis, prepared, studies),
      { folds: analysis.validation ? 0 : DEFAULT_FOLD_COUNT, repeats: 1 },
    ),
    randomSignatureCount: analysis.appraisal.settings.randomSignatures,
  });
}
