import { HETEROGENEITY_PRIOR_SCALE } from "@metafactor/inference";
import { MIN_CONVERGED_FRACTION, R_HAT_LIMIT } from "@metafactor/mcmc";
import { PERMUTATION_COUNT } from "@metafactor/validation";
import { formatCount, formatPercent, getOutcomeTerms, getRatioTerms } from "@metafactor/messages";
import { listMcmcFits } from "../sections/convergence";
import type { ReportData } from "../types";
import {
  describeFactorMethods,
  describeLogisticMethods,
  describeSignatureMethods,
  describeSurvivalMethods,
} from "./factor-model";
import { describeHeldOutMethods, describeMetaMethods } from "./meta-signature";
import { createBibliography, type CitationFormatter } from "./references";
import {
  formatFullList,
  describeByStudy,
  joinSentences,
  type SentenceList,
  formatRange,
} from "./sentences";

const PARAGRAPHS = {
  Data: describeData,
  Signatures: describeSignatureMethods,
  Factors: describeFactorMethods,
  "Survival model": describeSurvivalMethods,
  "Logistic model": describeLogisticMethods,
  "Meta-signature": describeMetaMethods,
  "Prediction methods": describeHeldOutMethods,
  Statistics: describeStatistics,
  Computation: describeComputation,
};

/** A methods text for a manuscript, generated from the stages and settings of this run. */
export function MethodsSection(data: ReportData) {
  const { cite, listReferences } = createBibliography();
  const paragraphs = Object.entries(PARAGRAPHS).map(([topic, describe]) => {
    const text = joinSentences(describe(data, cite));
    return (
      text && (
        <p>
          <b>{topic}. </b>
          {text}
        </p>
      )
    );
  });
  return (
    <>
      {paragraphs}
      <h3>References</h3>
      <ol class="notes">
        {listReferences().map((reference) => (
          <li>{reference}</li>
        ))}
      </ol>
    </>
  );
}

function describeData(
  { studies, duplicates = [], provenance }: ReportData,
  cite: CitationFormatter,
): SentenceList {
  const { joinBy, studies: settings } = provenance.settings;
  const descriptions = studies.map(({ name, samples, outcome, outcomeType }) => {
    const { event } = getOutcomeTerms([{ outcomeType }]);
    const events = outcome ? `, ${formatCount(outcome.events, event)}` : "";
    return `${name} (${formatCount(samples, "sample")}${events})`;
  });
  const listStudyNames = (test: (study: ReportData["studies"][number]) => boolean) =>
    formatFullList(studies.filter(test).map(({ name }) => name));
  const [imputed, controlled] = [
    listStudyNames(({ gaps }) => gaps > 0),
    listStudyNames(({ controls }) => controls > 0),
  ];
  const hasSharedPatients = duplicates.some(
    ({ studies: [a, b], matches }) => a !== b && matches.length > 0,
  );
  return [
    `The analysis used ${formatFullList(descriptions)}.`,
    describeByStudy(
      studies,
      ({ normalization = [] }) =>
        normalization.length > 0 &&
        `the values were processed as follows: ${normalization.map(lowercaseInitial).join("; ")}`,
    ),
    "Features that were constant or over 20% missing were removed.",
    describeByStudy(settings, ({ select }) => {
      const conditions = select.map(({ column, values }) => `${column} was ${values.join(" or ")}`);
      return conditions.length > 0 && `samples were kept if ${formatFullList(conditions)}`;
    }),
    describeByStudy(settings, ({ filter: { minMedian, minRange } }) => {
      const limits = [
        minMedian !== undefined && `a median of at least ${minMedian}`,
        minRange !== undefined && `a range of at least ${minRange}`,
      ].filter((limit) => limit !== false);
      return limits.length > 0 && `features needed ${formatFullList(limits)}`;
    }),
    describeByStudy(
      settings,
      ({ outcome }) => outcome?.endpoint && `the endpoint was ${outcome.endpoint}`,
    ),
    describeByStudy(
      settings,
      ({ outcome }) =>
        outcome?.censorAt !== undefined &&
        `follow-up was censored at ${outcome.censorAt} ${outcome.unit}`,
    ),
    joinBy === "symbol"
      ? "Studies were joined by gene symbol, each gene represented by its most variable probe."
      : "Studies were joined by feature id.",
    imputed &&
      `Missing values in ${imputed} were imputed from the 10 nearest genes ${cite("troyanskaya")}.`,
    controlled &&
      `In ${controlled}, principal components of the control probes served as artefact controls.`,
    duplicates.length > 0 &&
      `Cohorts were screened for duplicate patients by the correlation of residual expression and by clinical data${hasSharedPatients ? ", and a patient in two cohorts was retained only in the first" : ""}. For a patient with several samples, one sample was used in the outcome models and tests.`,
  ];
}

/** Lowercases the first letter of `line`, unless it starts an acronym such as RMA. */
function lowercaseInitial(line: string): string {
  return line.replace(/^[A-Z](?=[a-z])/, (capital) => capital.toLowerCase());
}

function describeStatistics(
  { survival, meta, metrics, appraisals = [], enrichment = [] }: ReportData,
  cite: CitationFormatter,
): SentenceList {
  const results = appraisals.flatMap(({ cohorts }) => cohorts);
  const comparators = [
    ...new Set(results.flatMap(({ baselines }) => baselines.map(({ name }) => name))),
  ];
  const collections = [...new Set(enrichment.map(({ collection }) => collection))];
  const { index, regression } = getOutcomeTerms(results);
  const binaryResults = results.filter(({ outcomeType }) => outcomeType);
  const regressions = [...new Set(results.map((result) => getOutcomeTerms([result]).regression))];
  const models = regressions.join(" or ");
  return [
    (survival ?? binaryResults.length < results.length) &&
      `Prognostic performance was measured by Harrell's concordance index (C) ${cite("harrell")}, by the Cox hazard ratio per standard deviation, and by Kaplan-Meier curves with a log-rank test between the patients above and below the median risk score. Estimates are given with 95% confidence intervals. The variance of C was that of the infinitesimal jackknife, interpolated towards the permutation variance in cohorts with few events.`,
    binaryResults.length > 0 &&
      `For binary outcomes, discrimination was measured by the area under the ROC curve (AUC), and association by the odds ratio of ${getOutcomeTerms(binaryResults).unfavorableOutcome} per standard deviation of the risk score, from logistic regression, with 95% confidence intervals. The variances of the AUC and of its paired differences were of DeLong's type ${cite("delong")}, interpolated towards the permutation variance in cohorts with a small class.`,
    Boolean(metrics?.calibrationCurves.length) &&
      `Risk scores were converted to probabilities within each training set, by a study-stratified ${models} regression on cross-fitted scores, with a baseline pooled over studies. The probabilities were assessed by the calibration slope, the ratio of observed to expected events, and the Brier score${binaryResults.length < results.length ? " with inverse probability of censoring weights" : ""}.`,
    appraisals.some(({ pooled }) => pooled) &&
      `Cohorts were pooled with Bayesian random effects ${cite("roever")}, under a half-t prior on their standard deviation (4 degrees of freedom; scale ${HETEROGENEITY_PRIOR_SCALE.concordance} for ${index}, ${HETEROGENEITY_PRIOR_SCALE.gain} for Δ${index} over the within-cohort clinical model, and ${HETEROGENEITY_PRIOR_SCALE.logHazardRatio} for a log ${getRatioTerms(results).ratio}); the intervals of pooled estimates are 95% credible intervals, computed as the posterior mean ± 1.96 standard deviations.`,
    results.some(({ gain }) => gain) &&
      `Added value over the clinical covariates was tested by comparing ${models} models with and without the risk score in each cohort.`,
    results.some(({ gain }) => gain?.standalone) &&
      `The risk score alone was compared with a ${models} model of the clinical covariates, cross-validated in ten folds within each cohort.`,
    results.some(({ interactions }) => interactions) &&
      `Interaction with treatment was assessed by Wald's test of the product term in a ${models} model of the standardised risk score, the arm and their product, in each cohort with several arms.`,
    comparators.length > 0 &&
      `${index} was compared with that of ${formatFullList(comparators)} in the same patients.`,
    results.some(({ random }) => random) &&
      `The model was also compared, by a one-sided test in each direction, with ${formatCount(appraisals[0].randomSignatures, "random signature")} of its size or, if fewer, half of all genes, weighted by their ${regression} scores in the training patients.`,
    collections.length > 0 &&
      `Gene lists were tested for over-representation of the gene sets of ${formatFullList(collections)} by a one-sided hypergeometric test against the background of the annotated genes that were analysed, with the false discovery rate ${cite("benjamini")} controlled within each collection.`,
    collections.length > 0 &&
      meta &&
      `For the meta-signatures, that rate was raised to the one estimated from lists of the same size under ${PERMUTATION_COUNT} permutations of the outcomes within each study, which allows for correlation between genes.`,
  ];
}

function describeComputation(data: ReportData, cite: CitationFormatter): SentenceList {
  const { version, seed } = data.provenance;
  const fits = listMcmcFits(data);
  const unconverged = fits.filter(({ converged }) => !converged).map(({ model }) => `the ${model}`);
  return [
    fits.length > 0 &&
      `Each Bayesian fit by Markov chain Monte Carlo ran ${formatRange(fits.map(({ chains }) => chains))} chains for ${formatRange(fits.map(({ sweeps }) => sweeps))} sweeps, and was considered converged when ${formatPercent(MIN_CONVERGED_FRACTION)} of the monitored quantities had a rank-normalised R-hat ${cite("vehtari")} under ${R_HAT_LIMIT}. ${unconverged.length > 0 ? `This was not reached by ${formatFullList(unconverged)}.` : "Every fit reached this."}`,
    `All analyses used metafactor ${version} with seed ${seed}.`,
  ];
}
