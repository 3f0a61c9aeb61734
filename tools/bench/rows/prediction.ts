// Measures each method's concordance in a simulated study on another platform, under several true
// models.
import {
  classifierSettings,
  findCommonGenes,
  classifyPatientOutcomes,
  computeRiskIndex,
  createLinearModel,
  poolStudies,
  scoreCohort,
  standardizeGlobally,
  computeStandardScores,
  trainClassifier,
} from "@metafactor/classifier";
import { coxLearner, fitRecommendedModel, ridgeLearner } from "@metafactor/learners";
import { computeConcordance } from "@metafactor/evaluation";
import {
  computeMean,
  computeStandardDeviation,
  createMatrixFromRows,
  createRange,
  getRows,
  selectRowsById,
} from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import {
  drawMetaStudies,
  createNullModules,
  type MetaPlan,
  UNITS_PER_YEAR,
} from "@metafactor/simulate";
import { getColumnByName } from "../inputs";
import type { Benchmark } from "../benchmark";

const REPEAT_COUNT = 10;
const TRUTHS: Record<string, MetaPlan["modules"]> = {
  "one large module": [{ share: 0.05, effect: 0.6 }],
  "one module of ten genes": [{ share: 0.002, effect: 0.6 }],
  "three modules": [
    { share: 0.06, effect: 0.4 },
    { share: 0.03, effect: -0.35 },
    { share: 0.01, effect: 0.3 },
  ],
  "ten weak modules": createRange(10).map((rank) => ({
    share: 0.06 / (1 + rank),
    effect: rank % 2 ? -0.2 : 0.2,
  })),
};
const settings = classifierSettings.parse({});

function runTrial(prognostic: MetaPlan["modules"], stream: string): number[] {
  const modules = [...prognostic, ...createNullModules(20)];
  const plan = { commonGenes: 1500, partialGenes: 3500, patients: [150, 150, 150, 400], modules };
  const { studies } = drawMetaStudies(plan, new RandomGenerator(stream));
  const genes = findCommonGenes(studies.map(({ expression }) => expression.rowIds));
  const training = studies.map((study) => {
    const { expression, unit } = study;
    const samples = expression.columnIds;
    const years = getColumnByName(study, unit).map((time) => Number(time) / UNITS_PER_YEAR[unit]);
    const outcomes = { samples, years, events: getColumnByName(study, "relapse").map(Number) };
    const values = standardizeGlobally(selectRowsById(expression, genes));
    return {
      ...classifyPatientOutcomes(samples, outcomes, settings.goodOutcomeYears),
      expression,
      values,
    };
  });
  const heldOut = training.pop()!;
  const cohorts = training.map((study) => ({
    ...study,
    values: computeStandardScores(study.expression),
    standardDeviations: Float64Array.from(getRows(study.expression), computeStandardDeviation),
  }));
  const pool = poolStudies(cohorts);
  const comparators = [coxLearner, ridgeLearner].map(({ name, fitWeights }) =>
    createLinearModel(
      pool,
      createMatrixFromRows([name], pool.genes, [fitWeights(pool, {}).weights]),
    ),
  );
  const risks = [...comparators, fitRecommendedModel(cohorts)].map(
    (model) => scoreCohort(model, heldOut.expression).risk,
  );
  const shen = computeRiskIndex(trainClassifier(training, settings), heldOut.values);
  return [shen, ...risks].map((risk) => computeConcordance(risk, heldOut)!.value);
}

export default (() => {
  const header = ["Outcome follows", "standardized", "cox", "ridge", "recommended"];
  const rows = Object.entries(TRUTHS).map(([name, modules]) => {
    const trials = createRange(REPEAT_COUNT).map((repeat) =>
      runTrial(modules, `${name} ${repeat}`),
    );
    return [
      name,
      ...trials[0].map((_, method) =>
        computeMean(trials.map((concordances) => concordances[method])).toFixed(3),
      ),
    ];
  });
  return Promise.resolve({ tables: [{ header, rows }] });
}) satisfies Benchmark;
