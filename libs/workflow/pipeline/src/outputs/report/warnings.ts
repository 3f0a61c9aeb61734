import { hasTimes } from "@metafactor/evaluation";
import { clinicalLearner, panelLearner } from "@metafactor/learners";
import { getLowCoverageWarnings } from "@metafactor/projection";
import {
  getComparatorWarnings,
  getConvergenceWarnings,
  formatCount,
  getFactorWarnings,
  formatList,
  formatPercent,
  getDuplicateWarnings,
  getFactorConvergenceWarnings,
  getRegressionConvergenceWarnings,
} from "@metafactor/messages";
import type { LoadedAnalysisResults, LoadedMetaSignature } from "../load-results";

/** Below this coverage, a test study underestimates the performance of the model. */
const LOW_COVERAGE = 0.5;

export function collectWarnings(findings: LoadedAnalysisResults): string[] {
  const { studies, experiments, factors, survival, validations, backProjections, meta } = findings;
  const prefixWithStudy = (study: string, warnings: string[]) =>
    warnings.map((text) => `${study}: ${text}`);
  return [
    ...studies.flatMap(({ name, summary }) => prefixWithStudy(name, summary.warnings)),
    ...findings.geneLists.flatMap(({ warnings }) => warnings),
    ...getDuplicateWarnings(findings.duplicates),
    ...experiments.flatMap(getRegressionConvergenceWarnings),
    ...(factors
      ? [...getFactorConvergenceWarnings(factors), ...getFactorWarnings(factors.fit)]
      : []),
    ...validations.flatMap(({ study, warnings }) => prefixWithStudy(study, warnings)),
    ...(survival
      ? getComparatorWarnings(findings.appraisals, findings.geneLists, survival.expression.fit)
      : []),
    ...backProjections.flatMap(({ study, ...projection }) =>
      prefixWithStudy(study, getLowCoverageWarnings(projection)),
    ),
    ...(meta ? getMetaWarnings(meta) : []),
    ...getExternalCoverageWarnings(findings),
  ];
}

/** Checks the primary method, and `panel`, whose few genes an external study may lack. */
export function getExternalCoverageWarnings({
  meta,
  predictions,
}: LoadedAnalysisResults): string[] {
  return predictions
    .filter(({ method }) => [meta?.methods[0], panelLearner.name].includes(method))
    .filter(
      ({ resampling, riskCoverage }) => resampling === "external" && riskCoverage < LOW_COVERAGE,
    )
    .map(({ method, study, riskCoverage }) => {
      if (method === clinicalLearner.name)
        return `${study}: The method ${method} is not tested there, since the study has none of its covariates.`;
      const remedy =
        method === panelLearner.name
          ? " Set `panelGenes` to the genes of that study's platform."
          : "";
      return `${study}: The coverage of the method ${method} is only ${formatPercent(riskCoverage)}, so any result there understates it.${remedy}`;
    });
}

export function getMetaWarnings({
  studies,
  shen,
  heldOut,
  settings,
  commonGenes,
  endpoints,
  factors,
  factorsSkipReason,
  untestedStudies,
  hasTooManyFolds,
}: LoadedMetaSignature): string[] {
  const warnings = (shen?.poe ?? []).flatMap(({ convergence }, index) =>
    getConvergenceWarnings(`the POE model of ${studies[index].name}`, convergence),
  );
  if (factorsSkipReason) warnings.push(`The method factors was left out. ${factorsSkipReason}`);
  if (factors && !factors.shared) {
    warnings.push(
      ...getConvergenceWarnings(
        "the model of the method factors",
        factors.convergence,
        "Fit it with a `factors` section that names the same studies, and a higher maxSweeps.",
      ),
    );
  }
  const filterStudyNames = (
    test: (study: LoadedMetaSignature["studies"][number], index: number) => boolean,
  ) => studies.filter(test).map(({ name }) => name);
  const warn = (names: string[], sentence: (names: string) => string) => {
    if (names.length > 0) warnings.push(sentence(formatList(names)));
  };

  if (new Set(endpoints.filter((endpoint) => endpoint !== null)).size > 1) {
    const named = studies.flatMap(({ name }, index) =>
      endpoints[index] === null ? [] : `${endpoints[index]} in ${name}`,
    );
    warnings.push(
      `The pooled studies seem to have different endpoints: ${formatList(named)}. The signature predicts what those have in common. If they are one endpoint, give each outcome the same \`endpoint\`.`,
    );
  }
  if (shen && commonGenes < Math.max(...settings.sizes)) {
    warnings.push(
      `The studies have only ${formatCount(commonGenes, "gene")} in common, which limits the methods poe and standardized.`,
    );
  }
  const hasAnyTimes = studies.some(({ patients }) => hasTimes(patients));
  warn(
    filterStudyNames(({ good }) => good === 0),
    (names) =>
      `Nobody in ${names} was followed for ${settings.goodOutcomeYears} years without an event, so no outcome there is good, and it has no odds ratios.`,
  );
  warn(
    filterStudyNames(({ patients }) => hasAnyTimes && !hasTimes(patients)),
    (names) =>
      `There are no times in ${names}, so C there is the area under the ROC curve, and those patients are in no survival curve.`,
  );
  warn(
    untestedStudies,
    (names) =>
      `The meta-signature is not tested in ${names}, since no gene is shared with the pooled studies.`,
  );
  if (hasTooManyFolds) {
    warnings.push(
      "The meta-signature is not cross-validated, since the pooled studies have under two events for each of `validation.folds`.",
    );
  }
  const [{ method, studies: primary }] = heldOut;
  warn(
    filterStudyNames((_, index) => primary[index].riskCoverage < LOW_COVERAGE),
    (names) =>
      method === clinicalLearner.name
        ? `The method ${method} is not tested in ${names}, where none of its covariates is recorded.`
        : `The genes of ${names} give under ${formatPercent(LOW_COVERAGE)} coverage of the model of the other studies, so its result there understates it.`,
  );
  for (const { variable, studies: having } of shen?.results.strata ?? []) {
    warn(
      filterStudyNames((_, index) => !having.includes(index)),
      (names) => `The strata of ${variable} leave out ${names}, for want of that column.`,
    );
  }
  return warnings;
}
