// Ridge regression, fitted to the expression that the pooled studies' factors explain.
// Unlike a selection among factors, its risk score is invariant to their rotation.
import { standardizeRisk } from "@metafactor/calibration";
import { computeLinearScore, poolStudies } from "@metafactor/classifier";
import type { Learner } from "@metafactor/learning";
import {
  addScaledVector,
  getColumn,
  createMatrix,
  computeDotProduct,
  computeMean,
  computeStandardDeviation,
  type Matrix,
  createIndexMap,
  getRow,
  getRows,
  selectColumnsById,
  selectRowsById,
} from "@metafactor/matrix";
import { fitTunedRidge, getCrossFittedScores } from "@metafactor/ridge";
import { defineTask } from "@metafactor/task";
import {
  factorRiskPredictor,
  type FactorRiskModel,
  saveFactorRiskModel,
  type ScoredTrainingSet,
  scoreTrainingSets,
  loadGeneLoadings,
  type FactorSpaceRefs,
} from "./factor-risk";

interface ScoredCohort {
  /** Factors × patients. */
  scores: Matrix;
  years: Float64Array;
  events: Float64Array;
}

/**
 * Each factor's coefficient in the risk score, and each cohort's cross-fitted scores with the mean and standard
 * deviation of its risk scores. `loadings` is genes × factors.
 */
export function fitFactorCoefficients(loadings: Matrix, cohorts: ScoredCohort[]) {
  const explained = cohorts.map(({ scores, years, events }) => {
    const values = createMatrix(loadings.rowIds, scores.columnIds);
    const factors = getRows(scores);
    getRows(values).forEach((row, gene) =>
      getRow(loadings, gene).forEach((loading, factor) =>
        addScaledVector(row, factors[factor], loading),
      ),
    );
    return { values, years, events };
  });
  const pool = poolStudies(explained);
  const [fit, indices] = [fitTunedRidge(pool), createIndexMap(pool.genes)];
  const weights = loadings.rowIds.map((gene) => fit.weights[indices.get(gene)!]);
  const coefficients = loadings.columnIds.map((_, factor) =>
    computeDotProduct(getColumn(loadings, factor), weights),
  );
  const crossFittedRisk = getCrossFittedScores(pool, fit).map((scores, study) => {
    const risk = computeLinearScore(pool.studies[study], fit.weights);
    const [mean, standardDeviation] = [computeMean(risk), computeStandardDeviation(risk) || 0];
    return standardizeRisk(scores).map((score) => mean + standardDeviation * score);
  });
  return { coefficients, crossFittedRisk };
}

interface FitInput {
  space: FactorSpaceRefs;
  studies: ScoredTrainingSet[];
  /** For each training set, its index in `studies`. */
  order: number[];
}

const fitTask = defineTask({
  kind: "learner.factors.fit",
  service: "projection",
  async run({ space, studies, order }: FitInput, context) {
    const { load } = context;
    const loadings = await loadGeneLoadings(space, load);
    const cohorts = await Promise.all(
      studies.map(async (study) => {
        const { samples, years, events } = await load(study.outcomes);
        const scores = selectRowsById(await load(study.scores), loadings.columnIds);
        return {
          scores: selectColumnsById(scores, samples),
          years,
          events: new Float64Array(events),
        };
      }),
    );
    const { coefficients, crossFittedRisk } = fitFactorCoefficients(loadings, cohorts);
    const terms = coefficients.map((coefficient, factor) => ({
      name: loadings.columnIds[factor],
      centre: 0,
      spread: 1,
      coefficient,
    }));
    const trained = await saveFactorRiskModel(space, terms, context);
    return {
      ...trained,
      crossFittedRisk: await context.save(order.map((study) => crossFittedRisk[study])),
    };
  },
});

export const factorsLearner: Learner<unknown, FactorRiskModel> = {
  ...factorRiskPredictor,
  name: "factors",
  description: "Ridge regression on the expression that the pooled studies' factors explain",
  tasks: [fitTask, ...factorRiskPredictor.tasks],
  async fit({ run, getFactorSpace }, training) {
    const { convergence, ...space } = await getFactorSpace("pool");
    const studies = await scoreTrainingSets(run, space, training);
    const order = training.map((set) =>
      studies.findIndex(({ outcomes }) => outcomes === set.outcomes),
    );
    return { ...(await run(fitTask, { space, studies, order })), convergence: [convergence] };
  },
};
