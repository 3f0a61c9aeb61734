import { withArena } from "@metafactor/kernels";
import { getColumn, normalizeLogWeights, createRange } from "@metafactor/matrix";
import { RandomGenerator, type RandomStream } from "@metafactor/mcmc";
import { computeMedianSurvival } from "./prediction";
import { prepareSurvivalData } from "./prepare";
import type { SurvivalSettings } from "./settings";
import { runShotgunSearch } from "./shotgun";
import type { SurvivalData, SurvivalFit, WeibullModel } from "./types";
import { PARAMETERS_PER_BASELINE_HAZARD, WeibullFitter } from "./weibull";

/**
 * Newton tolerances in posterior standard deviations: during the search, and for the reported
 * models.
 */
const SEARCH_TOLERANCE = 1e-3;
const FINAL_TOLERANCE = 1e-7;
/** 64 MB for each cache. */
const CACHE_CAPACITY = 1 << 23;

/**
 * Searches Weibull regressions on subsets of the candidates, and averages the highest-scoring
 * models.
 */
export function searchSurvivalModels(
  data: SurvivalData,
  { iterations, modelsKept, priorSize, timeScale: chosenScale }: SurvivalSettings,
  stream: RandomStream,
): SurvivalFit {
  const { scales, varying, strata } = prepareSurvivalData(data, chosenScale);
  const priorProbability = Math.min(priorSize / varying.length, 0.5);
  const priorLogOdds = Math.log(priorProbability / (1 - priorProbability));

  const { fits, work } = withArena((arena) => {
    const fitter = new WeibullFitter(arena, strata);
    const scoreModel = (
      members: readonly number[],
      mode: Float64Array,
      tolerance = SEARCH_TOLERANCE,
    ) => fitter.fit(members, mode, tolerance) + members.length * priorLogOdds;
    const plan = {
      candidates: varying.length,
      iterations,
      modelsKept,
      first: fitter.first,
      cacheCapacity: CACHE_CAPACITY,
    };
    const { best, ...work } = runShotgunSearch(scoreModel, plan, new RandomGenerator(stream));
    // Refitting from zero makes each model's estimates independent of the search path.
    const fits = best.map(({ members }) => {
      const mode = new Float64Array(fitter.first + members.length);
      return { members, mode, logScore: scoreModel(members, mode, FINAL_TOLERANCE) };
    });
    return { fits: fits.sort((a, b) => b.logScore - a.logScore), work };
  });

  const probabilities = Float64Array.from(fits, ({ logScore }) => logScore);
  normalizeLogWeights(probabilities);
  const models = fits.map(({ members, logScore, mode }, rank): WeibullModel => {
    const [baseline, ...otherBaselines] = createRange(strata.length).map((study) => {
      const [shape, intercept] = mode.subarray(PARAMETERS_PER_BASELINE_HAZARD * study);
      return { shape, intercept };
    });
    return {
      covariates: members.map((member) => varying[member]),
      logScore,
      probability: probabilities[rank],
      ...baseline,
      coefficients: [...mode.subarray(PARAMETERS_PER_BASELINE_HAZARD * strata.length)],
      otherBaselines,
    };
  });

  const { candidates } = data;
  const covariates = candidates.rowIds.map((name, index) => ({
    name,
    ...scales[index],
    coefficient: 0,
    inclusionProbability: 0,
  }));
  for (const { covariates: members, coefficients, probability } of models) {
    members.forEach((member, memberIndex) => {
      const covariate = covariates[member];
      covariate.coefficient += probability * coefficients[memberIndex];
      // Rounding could make the sum exceed 1.
      covariate.inclusionProbability = Math.min(1, covariate.inclusionProbability + probability);
    });
  }

  const medianYears = candidates.columnIds.map(() => NaN);
  strata.forEach(({ patients, timeScale }, study) => {
    const studyModels = models.map((model) => ({ ...model, ...model.otherBaselines[study - 1] }));
    for (const patient of patients) {
      const values = getColumn(candidates, patient);
      medianYears[patient] = computeMedianSurvival(
        { covariates, models: studyModels, timeScale },
        values,
      );
    }
  });
  return { covariates, models, timeScale: strata[0].timeScale, medianYears, work };
}
