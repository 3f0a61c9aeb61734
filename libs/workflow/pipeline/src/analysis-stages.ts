import type { Analysis } from "@metafactor/analysis";
import { classifierSettings } from "@metafactor/classifier";
import type { TaskRunner } from "@metafactor/task";
import { getHorizons } from "@metafactor/validation";
import { checkStudies } from "./check-studies";
import { evaluateApparentPerformance } from "./stages/apparent-performance";
import { enrichmentTask, permuteOutcomes } from "./stages/enrichment";
import { runFactorAnalysis } from "./stages/factor-analysis";
import { benchmarkFactorModel } from "./stages/factor-benchmark";
import { findMetaSignature } from "./stages/meta-signature";
import { evaluateBenchmarks } from "./stages/validation";
import { listEndpoints } from "./study-endpoints";
import type { AnalysisResults } from "./types";

/** Runs either paper's analysis, or both concurrently. */
export async function runAnalysisStages(
  run: TaskRunner,
  analysis: Analysis,
): Promise<AnalysisResults> {
  const prepared = await checkStudies(run, analysis);
  const { studies, pool, collections, geneLists, duplicates } = prepared;
  const factorAnalysis = runFactorAnalysis(run, analysis, prepared);
  const [factorFindings, factorResult, metaResult, shuffled, apparent] = await Promise.all([
    factorAnalysis,
    factorAnalysis.then(
      ({ factors }) => factors && benchmarkFactorModel(run, analysis, prepared, factors),
    ),
    pool && findMetaSignature(run, analysis, prepared, factorAnalysis),
    permuteOutcomes(run, prepared, analysis.seed),
    factorAnalysis.then((results) => evaluateApparentPerformance(run, results, studies)),
  ]);
  const results = [factorResult, metaResult].filter((result) => result !== undefined);
  const { randomSignatures } = analysis.appraisal.settings;
  const horizons = getHorizons(analysis.appraisal.settings);
  const { goodOutcomeYears } = analysis.metaSignature?.settings ?? classifierSettings.parse({});
  const models = Map.groupBy(
    results.flatMap(({ models }) => models),
    ({ method }) => method,
  );
  const findings = {
    ...factorFindings,
    studies,
    endpoints: listEndpoints(analysis.studies),
    geneLists,
    duplicates,
    meta: metaResult?.meta,
    models: [...models.values()].map(([first]) => first),
    resamplings: await evaluateBenchmarks(
      run,
      results.flatMap(({ predictions }) => predictions),
      { horizons, goodOutcomeYears },
    ),
    apparentPerformance: apparent,
    appraisalSettings: { horizonYears: horizons[0], randomSignatures },
    enrichment: [],
  };
  const enrichment = collections.map(({ name: collection, sets }) =>
    run(enrichmentTask, { findings, collection, sets, shuffled }, "enrichment"),
  );
  return { ...findings, enrichment: await Promise.all(enrichment) };
}
