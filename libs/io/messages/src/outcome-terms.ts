// The terms in which the terminal, report and explorer describe each type of outcome.
import { getCommonOutcomeType, type OutcomeType } from "@metafactor/evaluation";
import { capitalizeInitial } from "./format";

const SURVIVAL_TERMS = {
  isBinary: false,
  /** The measure of discrimination: its symbol, its axis label, and its name in a title. */
  index: "C",
  indexLabel: "Harrell's C",
  indexTitle: "Concordance index",
  indexDefinition:
    "Harrell's C (concordance index) is the proportion of comparable patient pairs in which the higher risk score had the earlier event; 0.5 is chance.",
  ratio: "hazard ratio",
  /** The column name of `ratio` in an exported table. */
  ratioField: "hazard_ratio",
  regression: "Cox",
  /** What the counts of events count. */
  event: "event",
  /** What a high risk score predicts. */
  unfavorableOutcome: "a poor outcome",
  /** The names of the two classes of patients. */
  unfavorableClass: "poor outcome",
  favorableClass: "good outcome",
  /** The patient of a pair who should have the higher risk score. */
  unfavorablePatient: "the patient with the earlier event",
};

export type OutcomeTerms = typeof SURVIVAL_TERMS;

const BINARY_TERMS: OutcomeTerms = {
  isBinary: true,
  index: "AUC",
  indexLabel: "AUC",
  indexTitle: "AUC",
  indexDefinition:
    "AUC, the area under the ROC curve, is the probability that a patient with the event has a higher risk score than one without; 0.5 is chance.",
  ratio: "odds ratio",
  ratioField: "odds_ratio",
  regression: "logistic",
  event: "event",
  unfavorableOutcome: "the event",
  unfavorableClass: "event",
  favorableClass: "non-event",
  unfavorablePatient: "the patient with the event",
};

const TERMS: Record<OutcomeType, OutcomeTerms> = {
  survival: SURVIVAL_TERMS,
  binary: BINARY_TERMS,
  response: {
    ...BINARY_TERMS,
    indexDefinition:
      "AUC, the area under the ROC curve, is the probability that a non-responder has a higher risk score than a responder; 0.5 is chance.",
    event: "responder",
    unfavorableOutcome: "non-response",
    unfavorableClass: "non-responder",
    favorableClass: "responder",
    unfavorablePatient: "the non-responder",
  },
};

const MIXED_BINARY_TERMS: OutcomeTerms = {
  ...BINARY_TERMS,
  indexDefinition:
    "AUC, the area under the ROC curve, is the probability that a patient with the unfavourable outcome has a higher risk score than one with the favourable outcome; 0.5 is chance.",
  unfavorableOutcome: "the unfavourable outcome",
  unfavorableClass: "unfavourable outcome",
  favorableClass: "favourable outcome",
  unfavorablePatient: "the patient with the unfavourable outcome",
};

/** The terms that apply to all of `results`. A result without an `outcomeType` has follow-up times. */
export function getOutcomeTerms(results: readonly { outcomeType?: OutcomeType }[]): OutcomeTerms {
  const types = results.map(({ outcomeType }) => outcomeType);
  const commonType = getCommonOutcomeType(types);
  return commonType === "binary" && types.includes("response")
    ? MIXED_BINARY_TERMS
    : TERMS[commonType];
}

/** The terms of the ratios per standard deviation in `results`, which may be of both kinds. */
export function getRatioTerms(
  results: readonly { outcomeType?: OutcomeType }[],
): Pick<OutcomeTerms, "ratio" | "ratioField"> {
  const terms = getOutcomeTerms(results);
  const isMixed = !terms.isBinary && results.some((result) => getOutcomeTerms([result]).isBinary);
  return isMixed ? { ratio: "hazard or odds ratio", ratioField: "ratio" } : terms;
}

/** Renames the survival models in a learner's `description` to those that it fits to binary outcomes. */
export function adaptDescription(description: string, { isBinary }: OutcomeTerms): string {
  if (!isBinary) return description;
  return description.replace(/\b(Cox|survival) or /g, "").replace(/\bCox\b/g, "logistic");
}

/** A study's result from a query, or a pooled one, which has no `outcomeType`. */
type StoredResult = { oddsRatio?: unknown; outcomeType?: string | null } | null | undefined;

/** The outcome type of each of `results` that is present. */
export function getOutcomeTypes(results: StoredResult[]): { outcomeType?: OutcomeType }[] {
  return results.flatMap((result) => {
    const type = result?.outcomeType ?? (result?.oddsRatio ? "binary" : undefined);
    return result ? { outcomeType: type as OutcomeType | undefined } : [];
  });
}

export function describeRatios(results: StoredResult[]): string {
  const types = getOutcomeTypes(results);
  const { ratio } = getRatioTerms(types);
  const { unfavorableOutcome } = getOutcomeTerms(types);
  return `${capitalizeInitial(ratio)}s are per standard deviation of the score, with 95% confidence intervals (CI)${ratio.includes(" or ") ? "; OR marks an odds ratio" : ""}. Above 1, a higher score is associated with ${unfavorableOutcome === "non-response" ? unfavorableOutcome : "a worse outcome"}.`;
}
