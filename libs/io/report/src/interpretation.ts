// Verdicts and cautions that the Findings section and the other sections have in common.
import {
  getEffectiveEventCount,
  MIN_EVENT_COUNT,
  type RiskEvaluation,
} from "@metafactor/evaluation";
import { classifyConcordance } from "@metafactor/metrics";
import { MIN_INFLUENTIAL_PROBABILITY, rankCovariates } from "@metafactor/survival";
import {
  formatEffectiveEventCount,
  getFactorWarnings,
  formatList,
  getFactorConvergenceWarnings,
} from "@metafactor/messages";
import { formatScoreName, getVariableName } from "./genes";
import type { ReportData, ReportFactors, ReportValidation } from "./types";

export const BETTER_THAN_CHANCE = "better than chance";
const CHANCE_PHRASES = {
  better: BETTER_THAN_CHANCE,
  worse: "worse than chance",
  inconclusive: "not significantly different from chance",
};

export function describeDiscrimination({
  concordance,
}: Pick<RiskEvaluation, "concordance">): string {
  if (!concordance) return "could not be evaluated";
  return CHANCE_PHRASES[classifyConcordance(concordance)];
}

export function formatCohortName({
  study,
  folds,
}: Pick<ReportValidation, "study" | "folds">): string {
  return folds ? `${study} in ${folds} folds` : study;
}

export function getFactorSectionWarnings(factors: ReportFactors): string[] {
  return [
    ...getFactorConvergenceWarnings(factors),
    ...getFactorWarnings(factors.fit, (founder) => getVariableName(factors, founder)),
  ];
}

export function getValidationWarnings(
  { survival, factors }: ReportData,
  { study, risk, scores }: ReportValidation,
): string[] {
  const missingScores = new Set(scores.filter((score) => score.withheld).map(({ name }) => name));
  const missingCovariates = (survival ? rankCovariates(survival.expression.fit) : [])
    .filter(
      ({ name, inclusionProbability }) =>
        missingScores.has(name) && inclusionProbability >= MIN_INFLUENTIAL_PROBABILITY,
    )
    .map(({ name }) => formatScoreName(factors, name));
  const cautions = [];
  if (missingCovariates.length > 0) {
    cautions.push(
      `In ${study}, gene coverage is too low to score ${formatList(missingCovariates)} (set to NA), so ${risk ? "the risk score there uses only the rest of the model" : "there is no risk score to evaluate"}.`,
    );
  }
  if (risk && getEffectiveEventCount(risk, risk.outcomeType) < MIN_EVENT_COUNT) {
    cautions.push(
      `With ${formatEffectiveEventCount(risk)} in ${study}, its confidence intervals are wide and its P values approximate.`,
    );
  }
  return cautions;
}
