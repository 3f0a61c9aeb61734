// Describes the methods of Merl et al. with the settings of this run.
import { type RegressionSettings, SIGNATURE_THRESHOLD } from "@metafactor/regression";
import { formatCount, formatInteger, formatList } from "@metafactor/messages";
import type { ReportData } from "../types";
import type { CitationFormatter } from "./references";
import { formatFullList, type SentenceList } from "./sentences";

function describeNoisePrior({ noisePrior }: Pick<RegressionSettings, "noisePrior">): string {
  return noisePrior
    ? `an inverse-gamma prior of shape ${noisePrior[0]} and rate ${noisePrior[1]}`
    : "a prior that was learned across genes";
}

export function describeSignatureMethods(data: ReportData, cite: CitationFormatter): SentenceList {
  const { experiments = [], geneLists = [], provenance } = data;
  const fitted = experiments.map(({ study, terms }) => {
    const { adjustFor, settings } = provenance.settings.signatures.find(
      (signature) => signature.study === study,
    )!;
    const { controls } = data.studies.find(({ name }) => name === study)!;
    const adjusted = [
      ...adjustFor,
      ...(controls > 0 ? [formatCount(controls, "artefact control")] : []),
    ];
    const design = `${formatFullList(terms)} in ${study}${adjusted.length > 0 ? `, adjusted for ${formatFullList(adjusted)}` : ""}`;
    // Runs that were stored without `slab` used a normal slab.
    const slab = settings.slab === "cauchy" ? "a Cauchy slab" : "a normal slab";
    return { design, prior: describeNoisePrior(settings), slab, study };
  });
  /** Lists the distinct values of `key`, each with its studies if there are several. */
  const formatByStudy = (key: "prior" | "slab") =>
    formatList(
      [...Map.groupBy(fitted, (experiment) => experiment[key])].map(
        ([text, group], _, { length }) =>
          length === 1 ? text : `${text} in ${formatFullList(group.map(({ study }) => study))}`,
      ),
    );
  return [
    fitted.length > 0 && [
      `Each experiment was analysed by sparse Bayesian regression ${cite("merl")}. Each gene's response to each term had a spike-and-slab prior with ${formatByStudy("slab")}, and noise variances ${formatByStudy("prior")}.`,
      `The terms were ${fitted.map(({ design }) => design).join("; ")}.`,
      `A gene was called differentially expressed if the posterior probability of a non-zero effect exceeded ${SIGNATURE_THRESHOLD}.`,
      "A sample's signature score was the sum over genes of its expression times the posterior mean effect, divided by the gene's noise variance.",
    ],
    geneLists.length > 0 &&
      `Each supplied gene list (${formatFullList(geneLists.map(({ name }) => name))}) was scored as a weighted sum of its genes' expression.`,
  ];
}

export function describeFactorMethods(
  { factors, provenance }: ReportData,
  cite: CitationFormatter,
): SentenceList {
  if (!factors) return [];
  const { studies, anchors, settings, search } = provenance.settings.factors!;
  const { fit, pooled, signatures } = factors;
  const scale =
    pooled?.scale === "poe"
      ? `converted to probabilities of expression ${cite("parmigiani")} and centred`
      : "standardised";
  return [
    `A sparse latent factor model ${cite("merl", "carvalho")} was fitted to the ${formatCount(fit.scores.columnIds.length, "sample")} of ${formatFullList(studies)}, without their outcomes.`,
    pooled
      ? `The studies were pooled on their common genes, which were ${scale} within each study.`
      : "Genes and signature scores were standardised.",
    `Factor scores had ${settings.gaussian ? "a normal" : "a Dirichlet process"} prior, and noise variances ${describeNoisePrior(settings)}.`,
    `An evolutionary search began with one factor for each anchor (${formatFullList(anchors)}).`,
    `Each round added up to ${formatCount(search.genesPerRound, "gene")} whose inclusion probability exceeded ${search.threshold}, and tried new factors, which needed at least ${search.minGenes} such genes and more structure than noise gives; the limits were ${formatInteger(search.maxVariables)} variables and ${formatCount(search.maxFactors, "factor")}.`,
    search.restarts > 1 &&
      `The final model was fitted to the anchors' factors and to those that at least three quarters of ${search.restarts} independent searches found, with scores that correlated above 0.8. A factor's stability is the proportion of searches with a factor that correlated with it above 0.9.`,
    `The model had ${formatCount(fit.factors.length, "factor")} and ${formatCount(fit.loadings.rowIds.length - signatures.length, "gene")}.`,
  ];
}

export function describeSurvivalMethods(data: ReportData, cite: CitationFormatter): SentenceList {
  const { survival, factors, provenance } = data;
  if (!survival) return [];
  const { covariates, settings } = provenance.settings.survival!;
  const { fit, training } = survival.expression;
  const expected = Math.min(settings.priorSize, fit.covariates.length / 2);
  return [
    `Time to event (${formatCount(training.risk.patients, "patient")}, ${formatCount(training.risk.events, "event")}) was modelled by Weibull regression on subsets of ${formatCount(fit.covariates.length, "standardised expression score")}${factors?.pooled ? ", with a baseline hazard for each study" : ""}.`,
    `Subsets were explored by ${formatCount(settings.iterations, "iteration")} of shotgun stochastic search ${cite("hans")}, with a prior expectation of ${expected} covariates and standard normal priors on the coefficients.`,
    settings.timeScale !== undefined && `Time was in units of ${settings.timeScale} years.`,
    `The ${formatCount(fit.models.length, "best model")} were averaged by their posterior probabilities, and a patient's risk score was the averaged linear predictor.`,
    survival.clinical &&
      `A second search added clinical covariates (${formatFullList(covariates)}) to the candidates.`,
    ...describeFactorValidation(data, cite, "survival search"),
  ];
}

export function describeLogisticMethods(data: ReportData, cite: CitationFormatter): SentenceList {
  const { survival, factors, validations = [] } = data;
  if (survival || validations.length === 0) return [];
  return [
    `The binary outcome was modelled by logistic regression on all standardised factor and signature scores${factors?.pooled ? ", with an intercept for each study" : ""}. The coefficients had normal priors whose variances summed to 1, and a patient's risk score was the linear predictor at their posterior mode.`,
    ...describeFactorValidation(data, cite, "regression"),
  ];
}

function describeFactorValidation(
  { validations = [] }: ReportData,
  cite: CitationFormatter,
  fitName: string,
): SentenceList {
  const externalStudies = validations.filter(({ folds }) => !folds).map(({ study }) => study);
  const folds = validations.find(({ folds }) => folds)?.folds;
  return [
    externalStudies.length > 0 &&
      `For external validation, the factors were projected onto ${formatFullList(externalStudies)} with all parameters fixed at their posterior means ${cite("merl")}, using the genes that each cohort had, standardised within that cohort. The risk score from expression alone was applied without refitting.`,
    folds !== undefined &&
      `In ${folds}-fold cross-validation, the ${fitName} was repeated without each fold; the factors were fitted once. Since the folds' training sets overlap, the variances of the cross-validated statistics were doubled.`,
  ];
}
