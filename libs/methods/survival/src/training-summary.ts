// Describes a model average in the patients that it was fitted to, so every statistic is optimistic.
import { evaluateRisk, type RiskEvaluation } from "@metafactor/evaluation";
import {
  computeMedian,
  computeQuantile,
  createRange,
  getRow,
  getRows,
  type Matrix,
} from "@metafactor/matrix";
import { defineTask, type Ref } from "@metafactor/task";
import { computePairwiseInclusion, computeRiskScores, computeSurvivalCurve } from "./prediction";
import { rankCovariates } from "./ranking";
import type { SurvivalData, SurvivalFit } from "./types";

const MAX_PAIRED_COVARIATES = 6;
const CURVE_POINT_COUNT = 40;
const PERCENTILES = { "5th": 0.05, "50th": 0.5, "95th": 0.95 };

/** The top covariate is the one with the highest inclusion probability. */
export interface TrainingSummary {
  risk: RiskEvaluation;
  topCovariate: RiskEvaluation;
  /** The fitted survival function with the top covariate at three percentiles, and the others at their medians. */
  predicted: { years: number[]; curves: { name: string; survival: number[] }[] };
  /** The joint inclusion probabilities of the most probable covariates. */
  pairwiseInclusion: Matrix;
}

export function summarizeTrainingFit(data: SurvivalData, fit: SurvivalFit): TrainingSummary {
  const names = rankCovariates(fit).map(({ name }) => name);
  const row = data.candidates.rowIds.indexOf(names[0]);
  return {
    risk: evaluateRisk(computeRiskScores(fit.covariates, data.candidates), data),
    topCovariate: evaluateRisk(getRow(data.candidates, row), data),
    predicted: predictCurves(data, fit, row),
    pairwiseInclusion: computePairwiseInclusion(fit, names.slice(0, MAX_PAIRED_COVARIATES)),
  };
}

/** The curves use the first study's baseline hazard, and span its follow-up. */
function predictCurves(data: SurvivalData, fit: SurvivalFit, row: number) {
  const firstStudyYears = Array.from(data.years).filter(
    (_, index) => data.studies?.[index] === data.studies?.[0],
  );
  const maxYears = computeQuantile(firstStudyYears, 1);
  const years = createRange(CURVE_POINT_COUNT + 1).map(
    (point) => (maxYears * point) / CURVE_POINT_COUNT,
  );
  const medians = getRows(data.candidates).map(computeMedian);
  const curves = Object.entries(PERCENTILES).map(([name, level]) => {
    const patient = medians.with(row, computeQuantile(getRow(data.candidates, row), level));
    return { name, survival: [1, ...computeSurvivalCurve(fit, patient, years.slice(1))] };
  });
  return { years, curves };
}

export const trainingSummaryTask = defineTask({
  kind: "survival.training-summary",
  service: "survival",
  run: async (input: { data: Ref<SurvivalData>; fit: Ref<SurvivalFit> }, { load, save }) =>
    save(summarizeTrainingFit(await load(input.data), await load(input.fit))),
});
