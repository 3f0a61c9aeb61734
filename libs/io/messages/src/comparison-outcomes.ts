// Formats the verdicts on a model, identically for the terminal, report and explorer.
import { getEffectiveEventCount } from "@metafactor/evaluation";
import {
  classifyAdjustedEffect,
  classifyAgainstChance,
  classifyAgainstRandom,
  classifyDifference,
  getOverallResult,
  MIN_CONCLUSION_EVENT_COUNT,
  type ComparisonOutcome,
} from "@metafactor/metrics";
import type {
  ValidationResult,
  RandomComparison,
  ValidationStatistics,
} from "@metafactor/validation";
import { formatCount, formatList, formatPercent } from "./format";
import { getOutcomeTerms } from "./outcome-terms";

interface NamedVerdict {
  name: string;
  verdict: ComparisonOutcome;
}

/** If the verdict is "worse", `name` includes the percentage of draws with a higher C. */
export function compareWithRandomSignatures(
  random: RandomComparison,
  drawCount: number,
): NamedVerdict {
  const { verdict, higherFraction } = classifyAgainstRandom(random, drawCount);
  const prefix = verdict === "worse" ? `${formatPercent(higherFraction)} of ` : "";
  return { name: `${prefix}random signatures`, verdict };
}

/** Returns a verdict against each comparator, the random signatures and the within-cohort clinical model. */
export function listComparisonOutcomes(appraisal: ValidationResult): NamedVerdict[] {
  const { baselines, random, gain } = getOverallResult(appraisal);
  return [
    ...baselines.map((comparison) => ({
      name: `${comparison.name} alone`,
      verdict: classifyDifference(comparison),
    })),
    ...(random ? [compareWithRandomSignatures(random, appraisal.randomSignatures)] : []),
    ...(gain?.standalone
      ? [{ name: "the within-cohort clinical model", verdict: classifyDifference(gain.standalone) }]
      : []),
  ];
}

/** Formats the count of events or, for a binary outcome, of the smaller class, as in `3 responders`. */
export function formatEffectiveEventCount(
  result: Pick<ValidationStatistics, "patients" | "events" | "outcomeType">,
): string {
  const count = getEffectiveEventCount(result, result.outcomeType);
  const { event } = getOutcomeTerms([result]);
  return formatCount(count, count === result.events ? event : `non-${event}`);
}

/** Answers whether the model predicts outcomes. "Yes." requires that no verdict is "worse". */
export function formatConclusion(appraisal: ValidationResult): string {
  const overall = getOverallResult(appraisal);
  const { concordance, gain } = overall;
  if (!concordance) return "It could not be evaluated.";
  const count = getEffectiveEventCount(overall, overall.outcomeType);
  if (count < MIN_CONCLUSION_EVENT_COUNT) {
    return `That is not shown: ${formatEffectiveEventCount(overall)} ${count === 1 ? "is" : "are"} too few.`;
  }
  const chance = classifyAgainstChance(concordance, appraisal);
  const clauses = listComparisonOutcomes(appraisal)
    .filter(({ verdict }) => verdict === "worse")
    .map(({ name }) => `worse than ${name}`);
  if (gain && classifyAdjustedEffect(gain) === "worse") {
    clauses.push("worse than chance after adjustment for the clinical covariates");
  }
  if (chance === "worse")
    return `No: it is ${formatList(["worse than chance", ...clauses], Infinity)}.`;
  if (clauses.length === 0) return chance === "better" ? "Yes." : "That is not shown.";
  return `It is ${formatList(clauses, Infinity)}, ${chance === "better" ? "although better than chance" : "and not shown to be better than chance"}.`;
}
