import { FALSE_DISCOVERY_RATE } from "@metafactor/evaluation";
import { factorModelLearner } from "@metafactor/learners";
import { getMeanConcordance, getPooledMetrics } from "@metafactor/metrics";
import { getColumn } from "@metafactor/matrix";
import type { ConvergenceDiagnostics } from "@metafactor/mcmc";
import { type RegressionFit, SIGNATURE_THRESHOLD } from "@metafactor/regression";
import { rankCovariates, type SurvivalFit } from "@metafactor/survival";
import { defineTask } from "@metafactor/task";
import { describeValidation } from "@metafactor/messages";
import type { ConvergenceSummary, AnalysisResults, ResultSummary } from "../../types";
import {
  type LoadedAnalysisResults,
  type LoadedMetaSignature,
  loadAnalysisResults,
} from "../load-results";
import { collectWarnings } from "./warnings";

const TOP_COVARIATE_COUNT = 5;

export const summarizeTask = defineTask({
  kind: "pipeline.summary",
  service: "survival",
  async run(findings: AnalysisResults, { load }) {
    const loaded = await loadAnalysisResults(findings, load);
    return { headlines: summarizeResults(loaded), warnings: collectWarnings(loaded) };
  },
});

function summarizeResults(findings: LoadedAnalysisResults): ResultSummary {
  const { studies, experiments, factors, survival, validations, meta, enrichment } = findings;
  const resampling = validations.some(({ folds }) => !folds) ? "external" : "cross-validation";
  return {
    studies: studies.map(({ name, summary: { warnings, description, ...counts } }) => ({
      name,
      ...counts,
      ...findings.endpoints.find((study) => study.name === name),
    })),
    signatures: experiments.flatMap(({ study, terms, fit, convergence }) =>
      terms.map((term, column) => ({
        study,
        term,
        genes: countRespondingGenes(fit, column),
        convergence: summarizeConvergence(convergence),
      })),
    ),
    factors: factors && {
      study: factors.study,
      variables: factors.fit.loadings.rowIds.length,
      factors: factors.fit.factors,
      convergence: summarizeConvergence(factors.convergence),
    },
    survival: survival && {
      clinical: getTopCovariates(survival.clinical.fit),
      expression: getTopCovariates(survival.expression.fit),
    },
    validation: validations.map(({ study, scores, coverage, evaluation, folds }) => ({
      study,
      folds: folds && new Set(folds).size,
      samples: scores.columnIds.length,
      patients: evaluation.patients,
      events: evaluation.events,
      concordance: evaluation.concordance,
      hazardRatio: evaluation.hazardRatio,
      outcomeType: evaluation.outcomeType,
      oddsRatio: evaluation.oddsRatio,
      withheld: coverage.filter(({ withheld }) => withheld).map(({ name }) => name),
    })),
    meanConcordance:
      getMeanConcordance(findings.metrics, factorModelLearner.name, resampling)?.value ?? null,
    metrics: getPooledMetrics(findings.metrics),
    appraisals: findings.appraisals,
    conclusions: findings.appraisals.map((appraisal) => ({
      test: appraisal.test,
      method: appraisal.method,
      sentences: describeValidation(appraisal, findings.endpoints),
    })),
    duplicates: findings.duplicates.map(({ studies, genes, matches }) => ({
      studies,
      genes,
      pairs: matches.length,
    })),
    metaSignature: meta && summarizeMetaSignature(meta),
    enrichment: enrichment.flatMap(({ name: list, collection, sets: [top] }) =>
      top?.falseDiscoveryRate < FALSE_DISCOVERY_RATE
        ? { list, collection, set: top.name, falseDiscoveryRate: top.falseDiscoveryRate }
        : [],
    ),
  };
}

function summarizeMetaSignature({
  studies,
  heldOut,
  shen,
  commonGenes,
  allGenes,
  crossValidation,
}: LoadedMetaSignature): ResultSummary["metaSignature"] {
  const signature = shen?.results.pooled.poe;
  return {
    crossValidation,
    commonGenes,
    allGenes,
    studies: studies.map(({ name, tumours, poor, good }, index) => ({
      name,
      poor,
      good,
      leftOut: tumours - poor - good,
      convergence: shen && summarizeConvergence(shen.poe[index].convergence),
    })),
    heldOut: heldOut.map(({ method, meanConcordance, studies }) => ({
      method,
      meanConcordance,
      studies: studies.map(({ study, evaluation }) => ({
        study,
        concordance: evaluation.concordance,
      })),
    })),
    signature: signature && {
      genes: signature.genes.length,
      percentile: signature.percentile,
      optimisticOddsRatio: signature.pooled.oddsRatio,
    },
  };
}

export function countRespondingGenes({ probability }: RegressionFit, column: number): number {
  return getColumn(probability, column).filter((value) => value > SIGNATURE_THRESHOLD).length;
}

export function summarizeConvergence(diagnostics: ConvergenceDiagnostics): ConvergenceSummary {
  const { converged, chains, sweeps, share } = diagnostics;
  return { converged, chains, sweeps, share };
}

export function getTopCovariates(fit: SurvivalFit) {
  return rankCovariates(fit)
    .slice(0, TOP_COVARIATE_COUNT)
    .map(({ name, inclusionProbability }) => ({
      covariate: name,
      probability: inclusionProbability,
    }));
}
