// Sentences that describe a model's validation, for the terminal, report and explorer.
import { getEffectiveEventCount, MIN_EVENT_COUNT } from "@metafactor/evaluation";
import type { Estimate } from "@metafactor/inference";
import {
  getAdjustedLogRatio,
  getDifferenceInterval,
  getRatioDirection,
  getRatioInterval,
  classifyAdjustedEffect,
  classifyConcordance,
  classifyDifference,
  getOverallResult,
  type ComparisonOutcome,
} from "@metafactor/metrics";
import type { SurvivalFit } from "@metafactor/survival";
import {
  type ValidationResult,
  type ComparatorResult,
  MIN_SHARED_GENES,
  type ScreenedPair,
} from "@metafactor/validation";
import { describeEndpoints, type StudyEndpoint } from "./endpoints";
import {
  formatConcordance,
  formatDecimal,
  formatEquation,
  formatInterval,
  formatInteger,
  formatList,
  formatProbability,
  formatPValue,
  formatRatio,
} from "./format";
import {
  formatConclusion,
  formatEffectiveEventCount,
  compareWithRandomSignatures,
} from "./comparison-outcomes";
import { getOutcomeTerms } from "./outcome-terms";

const DIFFERENCE_PHRASES: Record<ComparisonOutcome, string> = {
  better: "is better than",
  worse: "is worse than",
  inconclusive: "does not differ significantly from",
};

const ADJUSTED_EFFECT_PHRASES: Record<ComparisonOutcome, string> = {
  better: "adds to",
  worse: "is worse than chance after adjustment for",
  inconclusive: "is not shown to add to",
};

export const RESAMPLING_TITLES: Record<ValidationResult["test"], string> = {
  external: "in external validation",
  "cross-validation": "in cross-validation",
  "held-out": "in held-out studies",
};

export function formatCrossValidation({
  folds,
  repeats,
}: Record<"folds" | "repeats", number>): string {
  return `${folds}-fold cross-validation${repeats > 1 ? `, repeated ${repeats} times` : ""}`;
}

export function isFactorWorkflow({ test, method = "factor-model" }: ValidationResult): boolean {
  return test !== "held-out" && method === "factor-model";
}

export function formatModelName(method: string): string {
  return `The ${method === "factor-model" ? "factor" : method} model`;
}

export function formatValidationTitle(appraisal: ValidationResult): string {
  const { test, method = isFactorWorkflow(appraisal) ? "factor-model" : "recommended" } = appraisal;
  return `${formatModelName(method)} ${RESAMPLING_TITLES[test]}`;
}

function formatDifference(difference: Estimate): string {
  return labelInterval(formatInterval(getDifferenceInterval(difference), 3));
}

/** Turns `0.70 (0.60 to 0.80)` into `0.70 (95% CI 0.60 to 0.80)`. */
function labelInterval(estimate: string): string {
  return estimate.replace("(", "(95% CI ");
}

function formatLogRatio(logRatio: Estimate): string {
  return labelInterval(formatRatio(getRatioInterval(logRatio)));
}

/** A sentence for each pair of treatment arms. */
export function describeInteractions(appraisal: ValidationResult): string[] {
  return (getOverallResult(appraisal).interactions ?? []).map((interaction) => {
    const { arms, logRatio, pValue } = interaction;
    const direction = getRatioDirection(getRatioInterval(logRatio)!);
    const phrase = ["is lower in", "does not differ significantly between", "is higher in"];
    const { ratio } = getOutcomeTerms([interaction]);
    return `Its ${ratio} per SD ${phrase[direction + 1]} the ${direction === 0 ? `arms ${arms.join(" and ")}` : `arm ${arms.join(" than in ")}`}: ratio of ${ratio}s ${formatLogRatio(logRatio)}, interaction ${formatEquation("P", formatPValue(pValue))}.`;
  });
}

/** Every gene list is a candidate of the survival model, so the model may contain its own comparator. */
export function getComparatorWarnings(
  appraisals: ValidationResult[],
  geneLists: { name: string }[],
  { covariates }: Pick<SurvivalFit, "covariates">,
): string[] {
  const comparators = appraisals
    .filter(isFactorWorkflow)
    .flatMap(({ cohorts }) => cohorts.flatMap(({ baselines }) => baselines));
  return covariates
    .filter(({ name }) =>
      [comparators, geneLists].every((items) => items.some((item) => item.name === name)),
    )
    .map(
      ({ name, inclusionProbability }) =>
        `The comparator ${name} is also a candidate in the survival model (inclusion probability ${formatProbability(inclusionProbability)}). The comparison shows what the model adds to that list, and is not between two independent predictors.`,
    );
}

/** Describes the pooled result, or that of the only cohort. The first sentence is the conclusion. */
export function describeValidation(
  appraisal: ValidationResult,
  studies: StudyEndpoint[],
): string[] {
  const { cohorts, pooled, horizonYears, randomSignatures } = appraisal;
  const { concordance, logOddsRatio, gain, baselines, random, horizon } =
    getOverallResult(appraisal);
  if (!concordance) return [];
  const { index, isBinary, unfavorableOutcome } = getOutcomeTerms(cohorts);
  const formatP = (value: number) => formatEquation("P", formatPValue(value));
  const formatCohortCount = (hasValue: (cohort: (typeof cohorts)[number]) => unknown) => {
    const count = cohorts.filter(hasValue).length;
    return count < cohorts.length ? ` (measured in ${count} of ${cohorts.length} cohorts)` : "";
  };
  const years = `${horizonYears} ${horizonYears === 1 ? "year" : "years"}`;
  // `areaUnderCurve` is null only if no patient is known to be event-free at the horizon.
  const isHorizonReached = cohorts.some(
    ({ horizon }) => horizon && horizon.areaUnderCurve !== null,
  );
  const horizonClause = !horizon
    ? ""
    : isHorizonReached
      ? `, and ${formatConcordance(horizon.concordance)} up to ${years}${formatCohortCount((cohort) => cohort.horizon)}`
      : `; no patient was followed for ${years}`;
  const describeComparison = (name: string, comparison: Omit<ComparatorResult, "name">) =>
    `It ${DIFFERENCE_PHRASES[classifyDifference(comparison)]} ${name}, whose ${index} is ${formatDecimal(comparison.concordance.value)}: Δ${index} ${formatDifference(comparison.difference)}.`;
  const randomResult = random && compareWithRandomSignatures(random, randomSignatures);
  const isGainMixed = gain?.logHazardRatio && cohorts.some((cohort) => cohort.gain?.logOddsRatio);
  const evaluated = cohorts.filter((cohort) => cohort.concordance);
  const belowChance = evaluated
    .filter((cohort) => pooled && classifyConcordance(cohort.concordance!) === "worse")
    .map((cohort) => `${cohort.study} (${index} = ${formatDecimal(cohort.concordance!.value)})`);
  const lowEventCohorts = evaluated
    .filter((cohort) => getEffectiveEventCount(cohort, cohort.outcomeType) < MIN_EVENT_COUNT)
    .map((cohort) => `${cohort.study} (${formatEffectiveEventCount(cohort)})`);
  return [
    `Does it predict outcomes? ${formatConclusion(appraisal)}`,
    `${pooled ? "Pooled " : ""}${index}${formatCohortCount((cohort) => cohort.concordance)} is ${labelInterval(formatConcordance(concordance))}${horizonClause}.`,
    logOddsRatio &&
      `The odds ratio of ${unfavorableOutcome} per SD of the risk score${formatCohortCount((cohort) => cohort.logOddsRatio)} is ${formatLogRatio(logOddsRatio)}.`,
    describeEndpoints(
      studies,
      evaluated.map(({ study }) => study),
    ),
    belowChance.length > 0 && `It is worse than chance in ${formatList(belowChance, Infinity)}.`,
    lowEventCohorts.length > 0 &&
      `${isBinary ? "One class is too small" : "Events are too few"} for a precise result in ${formatList(lowEventCohorts)}.`,
    gain &&
      `It ${ADJUSTED_EFFECT_PHRASES[classifyAdjustedEffect(gain)]} the clinical covariates${formatCohortCount((cohort) => cohort.gain)}: ${gain.logOddsRatio ? "odds" : "hazard"} ratio per SD${isGainMixed ? " in the cohorts with follow-up times" : ""} ${formatLogRatio(getAdjustedLogRatio(gain))}, ${formatP(gain.pValue)}; Δ${index} over the within-cohort clinical model ${formatDifference(gain.difference)}.`,
    gain?.standalone &&
      describeComparison(
        `the within-cohort clinical model${formatCohortCount((cohort) => cohort.gain?.standalone)}`,
        gain.standalone,
      ),
    ...baselines.map((baseline) => {
      const cohortCount = formatCohortCount((cohort) =>
        cohort.baselines.some(({ name }) => name === baseline.name),
      );
      return describeComparison(`the comparator ${baseline.name}${cohortCount}`, baseline);
    }),
    randomResult &&
      `It ${randomResult.verdict === "inconclusive" ? "is not shown to be better than" : DIFFERENCE_PHRASES[randomResult.verdict]} ${randomResult.name} of its size: ${pooled ? "mean " : ""}${index} ${formatDecimal(random.observed)} against their median of ${formatDecimal(random.median)}${randomResult.verdict === "worse" ? "" : `, ${formatP(random.pValue)}`} in ${formatInteger(randomSignatures)} draws.`,
    ...describeInteractions(appraisal),
  ].filter((sentence) => typeof sentence === "string");
}

export function getDuplicateWarnings(pairs: ScreenedPair[]): string[] {
  const unscreenedPairs = pairs
    .filter(({ studies: [a, b], genes }) => a !== b && genes > 0 && genes < MIN_SHARED_GENES)
    .map(({ studies: [a, b] }) => `${a} with ${b}`);
  return unscreenedPairs.length === 0
    ? []
    : [
        `With under ${MIN_SHARED_GENES} genes in common, only identical values and clinical records can reveal shared patients: ${formatList(unscreenedPairs)}.`,
      ];
}
