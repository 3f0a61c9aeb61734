import {
  type CombinedModel,
  factorModelLearner,
  findLearner,
  panelLearner,
} from "@metafactor/learners";
import type { ResamplingName } from "@metafactor/learning";
import { getMeanConcordance, getValidationResult } from "@metafactor/metrics";
import type { Ref, TaskContext } from "@metafactor/task";
import type { AnalysisResults, SurvivalAverage } from "../types";
import { loadValidations } from "./load-validations";

export type LoadedAnalysisResults = Awaited<ReturnType<typeof loadAnalysisResults>>;
export type LoadedMetaSignature = NonNullable<LoadedAnalysisResults["meta"]>;

/** Loads the blobs that `findings` references, except the expression matrices. */
export async function loadAnalysisResults(findings: AnalysisResults, load: TaskContext["load"]) {
  const mapAsync = <From, To>(items: From[], transform: (item: From) => Promise<To>) =>
    Promise.all(items.map(transform));
  const loadAverage = async ({ fit, training }: SurvivalAverage) => ({
    fit: await load(fit),
    training: await load(training),
  });
  const { factors, survival, meta } = findings;
  const scored = await mapAsync(findings.signatureScores, async ({ study, scores }) => ({
    study,
    scores: await load(scores),
  }));
  const { metrics, predictions } = await loadValidations(findings.resamplings, load);
  const models = await mapAsync(findings.models, async (model) => ({
    ...model,
    weights: await load(model.weights),
  }));
  const comparators = models.filter(({ isComparator }) => isComparator).map(({ method }) => method);
  const getValidations = (method: string | undefined, resamplings: ResamplingName[]) =>
    resamplings
      .filter((resampling) =>
        predictions.some((item) => item.method === method && item.resampling === resampling),
      )
      .map((resampling) =>
        getValidationResult(metrics, {
          ...findings.appraisalSettings,
          method: method!,
          resampling,
          comparators,
        }),
      );
  const primaryMethod = meta?.methods[0];
  const primaryResampling: ResamplingName = meta?.crossValidation ? "cross-validation" : "held-out";
  const factorResamplings: ResamplingName[] = ["external", "cross-validation"];
  const metaResamplings = [...new Set([primaryResampling, ...factorResamplings] as const)].filter(
    (name) => primaryMethod !== factorModelLearner.name || name === "held-out",
  );
  const getHeldOut = (method: string) =>
    meta!.studies.map(({ name }) =>
      predictions.find(
        (item) =>
          item.method === method && item.resampling === primaryResampling && item.study === name,
      )!,
    );
  return {
    ...findings,
    metrics,
    predictions,
    models,
    experiments: await mapAsync(findings.experiments, async (experiment) => ({
      ...experiment,
      fit: await load(experiment.fit),
    })),
    // A study that has none of the experiments' genes has no scores.
    signatureScores: scored.filter(({ scores }) => scores.values.some(Number.isFinite)),
    factors: factors && { ...factors, fit: await load(factors.fit) },
    survival: survival && {
      clinical: await loadAverage(survival.clinical),
      expression: await loadAverage(survival.expression),
    },
    /** The external and cross-validated predictions of the method `factor-model`. */
    validations: predictions.filter(
      ({ method, resampling }) => method === factorModelLearner.name && resampling !== "held-out",
    ),
    backProjections: await mapAsync(findings.backProjections, async ({ study, projection }) => ({
      study,
      ...(await load(projection)),
    })),
    meta: meta && {
      ...meta,
      studies: await mapAsync(meta.studies, async (study) => ({
        ...study,
        patients: await load(study.patients),
      })),
      panel: meta.panel && {
        ...(await load(meta.panel)),
        weights: models.find(({ method }) => method === panelLearner.name)!.weights,
      },
      covariateModels: await mapAsync(
        models.filter(({ learner }) => findLearner(learner)!.usesCovariates),
        async ({ method, model }) => ({
          method,
          terms: (await load(model as Ref<CombinedModel>)).regression.terms,
        }),
      ),
      geneStatistics: await load(meta.geneStatistics),
      shen: meta.shen && { poe: meta.shen.poe, results: await load(meta.shen.results) },
      /** The resampling of `heldOut`. */
      resampling: primaryResampling,
      heldOut: meta.methods.map((method) => ({
        method,
        studies: getHeldOut(method),
        meanConcordance: getMeanConcordance(metrics, method, primaryResampling)?.estimate ?? null,
      })),
      factors:
        typeof meta.factors === "object"
          ? {
              ...meta.factors,
              fit: await load(meta.factors.fit),
              survival: meta.factors.survival && (await load(meta.factors.survival)),
              signatures: (await load(meta.factors.projection)).anchors,
            }
          : undefined,
      factorsSkipReason: typeof meta.factors === "string" ? meta.factors : undefined,
    },
    apparentPerformance: (await mapAsync(findings.apparentPerformance, load)).flat(),
    duplicates: await load(findings.duplicates),
    appraisals: [
      ...getValidations(factorModelLearner.name, factorResamplings),
      ...getValidations(primaryMethod, metaResamplings),
    ],
    enrichment: (await mapAsync(findings.enrichment, load)).flat(),
  };
}

export function findApparentEvaluation(loaded: LoadedAnalysisResults, name: string, study: string) {
  return loaded.apparentPerformance.find((item) => item.name === name && item.study === study)
    ?.evaluation;
}
