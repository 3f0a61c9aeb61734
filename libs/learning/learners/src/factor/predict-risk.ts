import { computeSum } from "@metafactor/matrix";
import {
  computeCombinedCoverage,
  type FactorProjection,
  formatCoverage,
  MIN_COVERAGE,
  WARNING_COVERAGE,
  getLowCoverageWarnings,
} from "@metafactor/projection";
import { computeRiskScores, type RiskTerm } from "@metafactor/survival";

export interface RiskScores {
  /** For each sample; higher is worse. NaN if the genes present cannot determine it. */
  risk: Float64Array;
  warnings: string[];
}

/** The risk of projected samples. A score that is not among `riskInputs` is held at its mean in the training cohort. */
export function predictRisk(terms: RiskTerm[], projection: FactorProjection): RiskScores {
  const scores = projection.riskInputs;
  const sumWeights = (some: RiskTerm[]) =>
    computeSum(some.map(({ coefficient }) => Math.abs(coefficient)));
  const total = sumWeights(terms);
  const removed = sumWeights(terms.filter(({ name }) => !scores.rowIds.includes(name)));

  const risk = computeRiskScores(terms, scores);
  // With no score to report, there is no risk score either.
  const isAllWithheld = projection.coverage.every(({ withheld }) => withheld);
  const warnings = getLowCoverageWarnings(projection);
  const fraction = Math.ceil((100 * removed) / total);
  if (removed === total || isAllWithheld) {
    risk.fill(NaN);
    warnings.push(
      terms.length === 0
        ? "No risk is given, since the model was fitted to a cohort with no outcome."
        : "No risk is given, since none of the scores that it uses is available.",
    );
  } else if (2 * removed > total) {
    risk.fill(NaN);
    warnings.push(`No risk is given, since the withheld scores carry ${fraction}% of its weight.`);
  } else {
    const coverage = computeRiskCoverage(terms, projection);
    if (coverage < MIN_COVERAGE) risk.fill(NaN);
    else if (removed > 0) {
      warnings.push(`The risk goes without withheld scores that carry ${fraction}% of its weight.`);
    }
    warnings.push(...getRiskCoverageWarnings(coverage));
  }
  return { risk, warnings };
}

/** The change in the risk score per unit of the score `name`. */
export function getScoreCoefficient(terms: RiskTerm[], name: string): number {
  const term = terms.find((candidate) => candidate.name === name);
  return term?.coefficient ? term.coefficient / term.spread : 0;
}

/** It can be far below that of every term, as when the risk score contrasts correlated factors. */
export function computeRiskCoverage(
  terms: RiskTerm[],
  { coverage, moments, riskInputs }: FactorProjection,
): number {
  const full = coverage.map(({ name }) => getScoreCoefficient(terms, name));
  const partial = full.map((coefficient, row) =>
    riskInputs.rowIds.includes(coverage[row].name) ? coefficient : 0,
  );
  return computeCombinedCoverage(moments, partial, full);
}

export function getRiskCoverageWarnings(coverage: number): string[] {
  const value = `its coverage by the genes present is ${formatCoverage(coverage)}`;
  if (coverage < MIN_COVERAGE)
    return [
      `No risk is given, since ${value}, under the minimum of ${formatCoverage(MIN_COVERAGE)}.`,
    ];
  return coverage < WARNING_COVERAGE ? [`The risk score is imprecise: ${value}.`] : [];
}
