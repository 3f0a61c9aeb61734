import type { Analysis } from "@metafactor/analysis";
import { searchFactors } from "@metafactor/factor";
import { deriveSubstream } from "@metafactor/mcmc";
import type { Anchor, FactorCohort } from "@metafactor/study";
import type { TaskRunner } from "@metafactor/task";
import {
  transformToCommonScale,
  standardScoresTask,
  standardizeWithinStudies,
} from "./common-scale";
import { scoreCohortSignatures, type SignatureSources } from "./signatures";

/**
 * `experiments` has the experiments and gene lists that supply anchors. `forProjection` is the fit
 * on standard scores.
 */
export async function findFactors(
  run: TaskRunner,
  cohort: FactorCohort,
  anchors: Anchor[],
  experiments: Promise<SignatureSources>,
  analysis: Analysis,
) {
  const { settings, search } = analysis.factors!;
  const scoring = experiments.then((used) => scoreCohortSignatures(run, used, cohort));
  const scaling = transformToCommonScale(run, cohort, analysis);
  const factorSearch = scaling.then(({ values }) =>
    searchFactors(
      run,
      {
        expression: values,
        controls: cohort.controls,
        signatures: scoring,
        anchors: anchors.map(({ name, row }) => row ?? name),
      },
      { ...settings, ...search },
      deriveSubstream(analysis.seed, "factors"),
    ),
  );
  const [signatures, { poe }, fitted] = await Promise.all([scoring, scaling, factorSearch]);
  if (poe.length === 0) return { ...fitted, poe, forProjection: fitted.fit };
  const standard = {
    fit: fitted.fit,
    signatures,
    genes: await standardizeWithinStudies(run, cohort, cohort.expression),
    anchors: anchors.flatMap(({ name, row }) => (row === undefined ? name : [])),
  };
  return { ...fitted, poe, forProjection: await run(standardScoresTask, standard, "projection") };
}
