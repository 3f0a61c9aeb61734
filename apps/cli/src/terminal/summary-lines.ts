import type { FactorSummary } from "@metafactor/factor";
import type { ResultSummary } from "@metafactor/pipeline";
import {
  describeValidation,
  formatCount,
  formatCrossValidation,
  formatDecimal,
  getEndpoint,
  getOutcomeTerms,
  getStudyTerms,
  formatRatio,
  formatValidationTitle,
} from "@metafactor/messages";

export function formatSummaryLines(headlines: ResultSummary): string[] {
  const { signatures, factors, survival, validation, meanConcordance, metaSignature } = headlines;
  const formatSection = (title: string, lines: string[]) =>
    lines.length > 0 ? [title, ...lines.map((line) => `  ${line}`)] : [];
  const validationLines = validation.map(
    ({ study: name, folds, samples, patients, events, concordance, ...result }) => {
      const terms = getOutcomeTerms([result]);
      const study = folds ? `${name} in ${folds} folds` : name;
      if (!concordance) return `${study}: ${samples} samples, no ${terms.index}`;
      const estimate = result.hazardRatio ?? result.oddsRatio;
      const ratio = estimate ? `, ${terms.ratio} per SD ${formatRatio(estimate)}` : "";
      const endpoint = getEndpoint(headlines.studies, name);
      return `${study}: ${terms.index} ${concordance.value.toFixed(3)}${ratio}, ${formatCount(events, terms.event)} in ${patients} patients${endpoint ? ` (${endpoint})` : ""}`;
    },
  );
  if (meanConcordance !== null && validation.filter(({ folds }) => !folds).length > 1) {
    validationLines.push(
      `mean ${getOutcomeTerms(validation.filter(({ folds }) => !folds)).index} ${meanConcordance.toFixed(3)}`,
    );
  }
  const pooledNames = metaSignature?.studies.map(({ name }) => name) ?? [];
  return [
    ...formatSection(
      "Signatures",
      signatures.map(({ term, genes }) => `${term}: ${formatCount(genes, "gene")}`),
    ),
    ...formatSection(
      "Factors",
      factors ? formatFactorLines(factors.factors, factors.variables) : [],
    ),
    ...formatSection(
      "Survival (inclusion probabilities)",
      survival
        ? [
            `all candidates: ${formatInclusionLine(survival.clinical)}`,
            `expression alone: ${formatInclusionLine(survival.expression)}`,
          ]
        : [],
    ),
    ...formatSection("Validation", validationLines),
    ...formatSection(
      `Meta-signature (${getStudyTerms(headlines.studies, pooledNames).index} in ${metaSignature?.crossValidation ? formatCrossValidation(metaSignature.crossValidation) : "studies that were held out"})`,
      metaSignature ? formatMetaSignatureLines(metaSignature) : [],
    ),
    ...headlines.appraisals.flatMap((appraisal) =>
      formatSection(
        formatValidationTitle(appraisal),
        describeValidation(appraisal, headlines.studies),
      ),
    ),
  ];
}

function formatMetaSignatureLines({
  heldOut,
  signature,
  crossValidation,
}: NonNullable<ResultSummary["metaSignature"]>): string[] {
  return [
    ...heldOut.map(({ method, meanConcordance, studies }) => {
      if (crossValidation) return `${method}: ${formatDecimal(meanConcordance?.value, 3)}`;
      const studyResults = studies.map(
        ({ study, concordance }) => `${study} ${formatDecimal(concordance?.value, 3)}`,
      );
      return `${method}: mean ${formatDecimal(meanConcordance?.value, 3)} (${studyResults.join(", ")})`;
    }),
    ...(signature
      ? [
          `poe signature: ${signature.genes} genes, odds ratio ${formatRatio(signature.optimisticOddsRatio)} in training, which is optimistic`,
        ]
      : []),
  ];
}

export function formatFactorLines(factors: FactorSummary[], variables: number): string[] {
  const anchored = factors.flatMap(({ name, label, size, anchorCorrelation }) =>
    label === null
      ? []
      : `${name} follows ${label} (r = ${formatTwoDecimals(anchorCorrelation!)}), ${size} genes`,
  );
  return [`${factors.length} factors on ${variables} variables`, ...anchored];
}

export function formatInclusionLine(
  covariates: { covariate: string; probability: number }[],
): string {
  return covariates
    .map(({ covariate, probability }) => `${covariate} ${formatTwoDecimals(probability)}`)
    .join(", ");
}

function formatTwoDecimals(value: number): string {
  return value.toFixed(2);
}
