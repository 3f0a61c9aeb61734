import { formatCount, formatCrossValidation, formatInteger } from "@metafactor/messages";
import { getMetaTerms } from "../sections/meta/held-out";
import type { ReportData } from "../types";
import type { CitationFormatter } from "./references";
import { formatFullList, type SentenceList, formatRange } from "./sentences";

export function describeMetaMethods({ meta }: ReportData, cite: CitationFormatter): SentenceList {
  if (!meta?.shen) return [];
  const { studies, commonGenes, settings } = meta.shen;
  const { goodOutcomeYears, sizes, percentiles, error, tolerance, intercepts } = settings;
  return [
    `Following Shen et al. ${cite("shen")}, the ${formatCount(commonGenes, "gene")} common to ${formatFullList(studies.map(({ name }) => name))} were converted within each study to signed probabilities of expression, by a three-class Bayesian mixture model ${cite("parmigiani")}.`,
    getMetaTerms(meta).isBinary
      ? `The modelled outcome was ${getMetaTerms(meta).unfavorableOutcome}.`
      : `An event at any time was a poor outcome, and no event in at least ${goodOutcomeYears} years a good one.`,
    `Each gene had a univariable logistic regression in the pooled patients, with ${intercepts === "study" ? "an intercept for each study" : "one intercept"}, and the risk index summed the most significant genes, weighted by their coefficients.`,
    `The number of genes (${formatRange(sizes)}) and the cut-off percentile (${formatRange(percentiles)}) were chosen by the ${error} error of leave-one-out cross-validation${tolerance > 0 ? `, as the median size within ${tolerance} standard error of the minimum` : ""}.`,
    "For comparison, this was repeated on standardised expression.",
  ];
}

export function describeHeldOutMethods(
  { meta }: ReportData,
  cite: CitationFormatter,
): SentenceList {
  if (!meta) return [];
  const hasRecommended = meta.heldOut[0].method === "recommended";
  const described = [
    "poe",
    "factors",
    ...(hasRecommended ? ["recommended"] : []),
    ...(meta.shen ? ["standardized"] : []),
  ];
  return [
    hasRecommended &&
      `The recommended model used all ${formatInteger(meta.allGenes)} genes that any study measured, each standardised within its study and winsorised at ±3.`,
    hasRecommended &&
      "It was a ridge-penalised regression, stratified by study, in which each study could deviate from the shared coefficients. A gene's prior variance was proportional to its expression variance and to the reproducibility of its co-expression between studies. The penalty was selected by cross-validation within the training data.",
    meta.factors &&
      `A further method fitted a ridge regression to the expression that was explained by ${formatCount(meta.factors.fit.factors.length, "latent factor")} of the pooled studies ${cite("merl")}; these were fitted once, to the expression of all studies, without outcomes.`,
    ...meta.heldOut
      .filter(({ method }) => !described.includes(method))
      .map(({ method, description }) => `Method ${method}: ${description}.`),
    meta.crossValidation
      ? `Every method was evaluated by ${formatCrossValidation(meta.crossValidation)}, with genes, weights and sizes selected within the other folds. ${meta.crossValidation.repeats > 1 ? "A patient's risk score was the standard score under the mean of the models that had not seen that patient's outcome. " : ""}Variances were doubled, since the folds share training data.`
      : "Every method was evaluated by leave-one-study-out cross-validation, with genes, weights and sizes selected within the other studies.",
  ];
}
