import { findLearner } from "@metafactor/learners";
import { selectColumnsById, createIndexMap, selectRowsById } from "@metafactor/matrix";
import { adaptDescription, getStudyTerms } from "@metafactor/messages";
import { toRatioEstimate } from "@metafactor/metrics";
import type { ReportMetaSignature } from "@metafactor/report";
import type { TaskContext } from "@metafactor/task";
import type { LoadedAnalysisResults } from "../load-results";
import type { ProbeLookup } from "../probe-lookup";
import { getExternalCoverageWarnings, getMetaWarnings } from "./warnings";

export async function createMetaReport(
  loaded: LoadedAnalysisResults,
  probes: ProbeLookup,
  load: TaskContext["load"],
): Promise<ReportMetaSignature> {
  const meta = loaded.meta!;
  const { commonGenes, allGenes, settings, panel, shen, geneStatistics } = meta;
  const signature = shen?.results.pooled.poe.genes.map(({ gene }) => gene) ?? [];
  const getName = (gene: string) => probes.get(gene)?.symbol ?? gene;
  const { weights } = loaded.models.find(({ method }) => method === meta.methods[0])!;
  const geneIndices = createIndexMap(geneStatistics.genes);
  const terms = getStudyTerms(
    loaded.endpoints,
    meta.studies.map(({ name }) => name),
  );
  return {
    commonGenes,
    allGenes,
    crossValidation: meta.crossValidation,
    covariateModels: meta.covariateModels,
    studies: meta.studies.map(({ name }) => ({ name })),
    warnings: [...getMetaWarnings(meta), ...getExternalCoverageWarnings(loaded)],
    heldOut: meta.heldOut.map(({ method, meanConcordance, studies }) => ({
      method,
      description: adaptDescription(findLearner(method)!.description, terms),
      meanConcordance,
      studies: studies.map(({ resampling, study, evaluation, riskCoverage }) => ({
        evaluation,
        oddsRatio: toRatioEstimate(
          loaded.metrics.getValue({ method, resampling, study, metric: "odds_ratio" }),
        ),
        coverage: riskCoverage,
      })),
    })),
    factors: meta.factors && {
      ...meta.factors,
      study: "the pooled studies",
      symbols: meta.factors.fit.loadings.rowIds.map((id) => probes.get(id)?.symbol ?? null),
    },
    modelGenes: weights.columnIds.map((gene, rank) => ({
      name: getName(gene),
      weight: weights.values[rank],
      studies: geneStatistics.studyCounts[geneIndices.get(gene) ?? -1] ?? 0,
    })),
    panel: panel && {
      ...panel,
      genes: panel.weights.columnIds.map((id, rank) => ({
        name: getName(id),
        weight: panel.weights.values[rank],
        frequency: panel.selections.find(({ gene }) => gene === id)?.frequency ?? 0,
      })),
    },
    shen: shen && {
      commonGenes,
      settings,
      results: shen.results,
      symbols: signature.map(getName),
      studies: await Promise.all(
        meta.studies.map(async ({ name, patients, expression }, index) => ({
          name,
          convergence: shen.poe[index].convergence,
          poor: patients.poor,
          poe: selectColumnsById(
            selectRowsById((await load(shen.poe[index].fit)).poe, signature),
            patients.samples,
          ),
          expression: selectRowsById(await load(expression), signature),
        })),
      ),
    },
  };
}
