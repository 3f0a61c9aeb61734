// Summarises a model's validation for the Findings section.
import type { Concordance } from "@metafactor/evaluation";
import {
  classifyAdjustedEffect,
  getConcordanceInterval,
  getOverallResult,
  type ComparisonOutcome,
} from "@metafactor/metrics";
import type { ValidationResult } from "@metafactor/validation";
import {
  formatDecimal,
  formatValidationTitle,
  formatConclusion,
  formatInteger,
  formatList,
  describeInteractions,
  isFactorWorkflow,
  listComparisonOutcomes,
  type OutcomeTerms,
} from "@metafactor/messages";
import { SummaryItem } from "../page";

const ADJUSTED_EFFECT_SENTENCES: Record<ComparisonOutcome, string> = {
  better: "It added prognostic information to the clinical covariates.",
  worse: "After adjustment for the clinical covariates it did worse than chance.",
  inconclusive: "It was not shown to add prognostic information to the clinical covariates.",
};

export function ValidationConclusion(appraisal: ValidationResult) {
  return (
    <>
      <b>{formatConclusion(appraisal)}</b>{" "}
    </>
  );
}

export function describeConcordance(concordance: Concordance, terms: OutcomeTerms): string {
  const { value, lower, upper } = getConcordanceInterval(concordance);
  return `${terms.isBinary ? "area under the ROC curve (AUC)" : "concordance index (Harrell's C)"} of ${formatDecimal(value)} (95% confidence interval ${formatDecimal(lower)} to ${formatDecimal(upper)}): ${terms.unfavorablePatient} had the higher risk score in ${formatInteger(100 * value)}% of pairs, against 50% by chance`;
}

/** Groups the comparators by verdict, for the pooled result or that of the only cohort. */
export function describeComparators(appraisal: ValidationResult): string[] {
  const { gain } = getOverallResult(appraisal);
  const comparators = Map.groupBy(listComparisonOutcomes(appraisal), ({ verdict }) => verdict);
  const formatSentence = (verdict: ComparisonOutcome, prefix: string, conjunction = " and ") => {
    const names = comparators.get(verdict)?.map(({ name }) => name);
    return names ? [`${prefix} ${formatList(names, Infinity, conjunction)}.`] : [];
  };
  return [
    ...formatSentence("worse", "It did worse than", ", and worse than "),
    ...formatSentence("better", "It did better than"),
    ...formatSentence("inconclusive", "It was not shown to do better than", " or "),
    ...(gain ? [ADJUSTED_EFFECT_SENTENCES[classifyAdjustedEffect(gain)]] : []),
  ];
}

export function ComparatorSummary(appraisal: ValidationResult) {
  const sentences = describeComparators(appraisal);
  const interactions = describeInteractions(appraisal);
  const model = isFactorWorkflow(appraisal) ? "factor model" : "meta-signature";
  return (
    <>
      {sentences.length > 0 && (
        <SummaryItem
          question={`Does the ${model} outperform the comparators?`}
          labels={[formatValidationTitle(appraisal)]}
        >
          {sentences.join(" ")}
        </SummaryItem>
      )}
      {interactions.length > 0 && (
        <SummaryItem
          question={`Does the ${model}'s association with outcome depend on treatment?`}
          labels={[`interactions ${appraisal.test}`]}
        >
          {`${interactions.join(" ")} Unless treatment was randomised, this does not show who benefits from it.`}
        </SummaryItem>
      )}
    </>
  );
}
