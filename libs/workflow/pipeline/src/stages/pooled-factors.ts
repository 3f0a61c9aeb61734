// The factors of the meta-signature's pooled studies, on which the method `factors` is fitted.
import type { Analysis } from "@metafactor/analysis";
import { factorSettings, searchFactors, searchSettings } from "@metafactor/factor";
import { searchWeibullModels } from "@metafactor/learners";
import { deriveSubstream } from "@metafactor/mcmc";
import { projectionModelTask } from "@metafactor/projection";
import { getByName, createPooledCohort, type PreparedStudy } from "@metafactor/study";
import { survivalSettings } from "@metafactor/survival";
import { withStage, type TaskRunner } from "@metafactor/task";
import type { FactorAnalysisResults, PooledFactors } from "../types";
import { standardizeWithinStudies } from "./common-scale";
import { getFittedScores } from "./factor-space";

/** Reduced effort: the main factors recur in every restart, and few survival models have posterior mass. */
const SEARCH_SETTINGS = {
  ...factorSettings.parse({ gaussian: true }),
  ...searchSettings.parse({ restarts: 4, maxFactors: 25 }),
};
const SURVIVAL_SETTINGS = survivalSettings.parse({ iterations: 500 });

/** Reuses the analysis's own factor model if it pools the same `studies`. */
export async function findPooledFactors(
  parentRun: TaskRunner,
  studies: PreparedStudy[],
  factorFindings: Promise<FactorAnalysisResults>,
  analysis: Analysis,
): Promise<PooledFactors> {
  const names = studies.map(({ name }) => name);
  const run = withStage(parentRun, "held-out factors");
  const factorStudies = new Set(analysis.factors?.studies);
  const shared = factorStudies.symmetricDifference(new Set(names)).size === 0;
  const { cohort, fit, convergence, projection, threshold, ...model } = shared
    ? (await factorFindings).factors!
    : await searchMainFactors(run, studies, analysis.seed);

  const factorScores = await getFittedScores(run, cohort, fit);
  const candidates = factorScores.map(({ study, scores }) => ({
    scores,
    outcomes: getByName(studies, study).outcomes!,
  }));
  const context = { run, seed: analysis.seed };
  const survival = names.some((name) => getByName(analysis.studies, name).outcome!.time)
    ? await searchWeibullModels(context, { studies: candidates }, SURVIVAL_SETTINGS)
    : undefined;
  const fittedScores = model.fittedScores ?? factorScores;
  return { fit, convergence, projection, fittedScores, threshold, shared, survival: survival?.fit };
}

async function searchMainFactors(run: TaskRunner, studies: PreparedStudy[], seed: number) {
  const members = studies.map((study) => ({ ...study, covariates: undefined }));
  const cohort = await createPooledCohort(run, members);
  const expression = await standardizeWithinStudies(run, cohort, cohort.expression);
  const input = { expression, controls: cohort.controls, anchors: [] };
  const fitted = await searchFactors(
    run,
    input,
    SEARCH_SETTINGS,
    deriveSubstream(seed, "main factors"),
  );
  const training = { fit: fitted.fit, expression: cohort.expression, weights: [], anchors: [] };
  const projection = await run(projectionModelTask, training);
  return {
    ...fitted,
    cohort,
    projection,
    threshold: SEARCH_SETTINGS.threshold,
    fittedScores: undefined,
  };
}
