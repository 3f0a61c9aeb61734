import {
  type TableColumn,
  createConcordanceColumn,
  createPValueColumn,
  createRatioColumn,
} from "@metafactor/components";
import type { OutcomeType, RiskEvaluation, SurvivalComparison } from "@metafactor/evaluation";
import { drawKaplanMeierCurves, drawRocCurve } from "@metafactor/figures";
import {
  capitalizeInitial,
  formatConcordance,
  formatEquation,
  formatInteger,
  formatList,
  formatPValue,
  formatRatio,
  getOutcomeTerms,
  getRatioTerms,
  type OutcomeTerms,
} from "@metafactor/messages";
import type { PanelDefinition } from "./page";

export const SPLIT_CAPTION =
  "Kaplan-Meier curves, with patients split at the cohort's median. Ticks mark censored times. The hazard ratio compares the high group with the low, with its 95% confidence interval.";

export const CURVES_CAPTION =
  "Kaplan-Meier curves; ticks mark censored times. The hazard ratio compares the second group with the first, with its 95% confidence interval. Curves and tests that pool studies are not stratified by study.";

interface EvaluatedRow {
  evaluation: RiskEvaluation;
}

export function describeIndex({ indexDefinition }: OutcomeTerms): string {
  return `${indexDefinition} CI, confidence interval.`;
}

/** The caption of the `createOutcomePanel` panels of `evaluations`. */
export function describeOutcomePanels(evaluations: RiskEvaluation[]): string {
  const hasType = (type?: OutcomeType) => evaluations.some((item) => item.outcomeType === type);
  const rules = [
    hasType("response") && "a low score predicts response",
    hasType("binary") && "a high score predicts the event",
  ].filter((rule) => rule !== false);
  return [
    hasType(undefined) && SPLIT_CAPTION,
    rules.length > 0 &&
      `Receiver operating characteristic (ROC) curves, in which ${formatList(rules)}. The dashed line marks chance. The area under the curve (AUC) is given with its 95% confidence interval.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Kaplan-Meier curves of the median split or, for a binary outcome, the ROC curve. */
export function createOutcomePanel(
  title: string,
  evaluation: RiskEvaluation | null | undefined,
  endpoint: string | undefined,
): PanelDefinition | null {
  if (!evaluation?.rocCurve)
    return createKaplanMeierPanel(title, evaluation?.medianSplit, endpoint);
  const data = { ...evaluation.rocCurve, cases: `${getOutcomeTerms([evaluation]).event}s` };
  return {
    title,
    note: `AUC ${formatConcordance(evaluation.concordance)}`,
    draw: (canvas) => drawRocCurve(data, canvas),
  };
}

/** Returns null if there is no `comparison`. `endpoint` labels the y axis. */
export function createKaplanMeierPanel(
  title: string,
  comparison: SurvivalComparison | null | undefined,
  endpoint: string | undefined,
  groupNames = ["Low", "High"],
): PanelDefinition | null {
  if (!comparison) return null;
  const { low, high, logRank, hazardRatio } = comparison;
  const groups = [low, high].map(({ steps }, index) => ({ name: groupNames[index], steps }));
  const statistics = [
    hazardRatio ? `Hazard ratio ${formatRatio(hazardRatio)}` : "No finite hazard ratio",
    logRank && `log-rank ${formatEquation("P", formatPValue(logRank.pValue))}`,
  ];
  return {
    title,
    note: statistics.filter(Boolean).join("; "),
    draw: (canvas) => drawKaplanMeierCurves({ groups, endpoint }, canvas),
  };
}

/** A column of two counts, as in `12 / 40`. */
export function createFractionColumn<Row>(
  heading: string,
  getCounts: (row: Row) => [number, number],
): TableColumn<Row> {
  return {
    heading,
    kind: "number",
    renderCell: (row) => getCounts(row).map(formatInteger).join(" / "),
  };
}

/** The counts, the discrimination and the ratio per SD, in the terms of the outcomes of `rows`. */
export function createEvaluationColumns(rows: EvaluatedRow[]): TableColumn<EvaluatedRow>[] {
  const evaluations = rows.map(({ evaluation }) => evaluation);
  const { event, index, isBinary } = getOutcomeTerms(evaluations);
  const { ratio, ratioField } = getRatioTerms(evaluations);
  return [
    createFractionColumn(`${capitalizeInitial(event)}s / patients`, ({ evaluation }) => [
      evaluation.events,
      evaluation.patients,
    ]),
    createConcordanceColumn(index, ({ evaluation }) => evaluation.concordance),
    createRatioColumn(
      `${capitalizeInitial(ratio).replace(" ratio", "\u00a0ratio")} per\u00a0SD`,
      ({ evaluation }) => evaluation.hazardRatio ?? evaluation.oddsRatio,
      ratioField,
    ),
    isBinary
      ? createPValueColumn("P", ({ evaluation }) => evaluation.oddsRatio?.pValue)
      : createPValueColumn(
          "Log\u2011rank P",
          ({ evaluation }) => evaluation.medianSplit?.logRank?.pValue,
        ),
  ];
}

/** Explains the ratio and the test of `createEvaluationColumns`. */
export function describeEvaluationColumns(rows: EvaluatedRow[]): string {
  const evaluations = rows.map(({ evaluation }) => evaluation);
  const { isBinary, unfavorableOutcome } = getOutcomeTerms(evaluations);
  return isBinary
    ? `Odds ratios are those of ${unfavorableOutcome}. That per standard deviation (SD) of the risk score, and its P value, are from a logistic regression.`
    : `The ${getRatioTerms(evaluations).ratio} is per standard deviation (SD) of the risk score, and the log-rank test compares the patients above and below its median.`;
}
