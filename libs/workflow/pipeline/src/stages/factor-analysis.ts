import type { Analysis } from "@metafactor/analysis";
import { projectionModelTask, projectTask } from "@metafactor/projection";
import { getByName, type PreparedStudies } from "@metafactor/study";
import type { TaskRunner } from "@metafactor/task";
import { getFittedScores } from "./factor-space";
import { findFactors } from "./factors";
import { fitExperiment, scoreCohortSignatures, scoreSignatures } from "./signatures";
import { averageSurvivalModels } from "./survival";
import type { FactorAnalysisResults } from "../types";

/** The analysis of Merl et al. Each stage awaits only its own inputs. */
export async function runFactorAnalysis(
  run: TaskRunner,
  analysis: Analysis,
  { studies, anchors, cohort, geneLists }: PreparedStudies,
): Promise<FactorAnalysisResults> {
  const { seed } = analysis;
  const study = (name: string) => getByName(studies, name);
  const anchorTerms = anchors.flatMap(({ name, row }) => (row === undefined ? [name] : []));

  const fits = analysis.signatures.map((signature) =>
    fitExperiment(run, study(signature.study), signature, seed),
  );
  const signatures = Promise.all(fits).then(async (experiments) => ({
    experiments,
    signatureScores: await Promise.all(
      (experiments.length + geneLists.length > 0 ? studies : []).map(async (scored) => ({
        study: scored.name,
        scores: await scoreSignatures(run, [...experiments, ...geneLists], scored),
      })),
    ),
  }));
  if (!analysis.factors || !cohort) {
    return { ...(await signatures), backProjections: [] };
  }

  const section = analysis.factors;
  const anchorFits = fits.filter((_, index) =>
    analysis.signatures[index].terms.some(({ name }) => anchorTerms.includes(name)),
  );
  const lists = geneLists.filter(({ name }) => anchorTerms.includes(name));
  const anchorSources = Promise.all(anchorFits).then((experiments) => ({ experiments, lists }));
  const [{ experiments, signatureScores }, { forProjection, ...fitted }] = await Promise.all([
    signatures,
    findFactors(run, cohort, anchors, anchorSources, analysis),
  ]);

  const scoring = scoreCohortSignatures(run, { experiments, lists: geneLists }, cohort).then(
    (scores) => getFittedScores(run, cohort, fitted.fit, scores),
  );
  const training = {
    fit: forProjection,
    expression: cohort.expression,
    weights: experiments.map(({ weights }) => weights),
    lists: geneLists.map(({ weights }) => weights),
    anchors: anchorTerms,
  };
  const projectionModel = run(projectionModelTask, training, "projection");
  const projectExperiment = async ({ study: name }: { study: string }) => {
    const input = {
      model: await projectionModel,
      expression: study(name).expression,
      forDisplay: true,
    };
    return { study: name, projection: await run(projectTask, input, "projection") };
  };

  const settings = analysis.survival?.settings;
  const [projection, fittedScores, survival, backProjections] = await Promise.all([
    projectionModel,
    scoring,
    settings &&
      scoring.then((scores) => averageSurvivalModels(run, scores, studies, settings, seed)),
    Promise.all(experiments.map(projectExperiment)),
  ]);
  const { threshold } = section.search;
  const factors = { ...fitted, study: cohort.name, cohort, projection, fittedScores, threshold };
  return { experiments, signatureScores, factors, survival, backProjections };
}
