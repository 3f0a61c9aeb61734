// The figures of a stored gene list, each with its title, caption and data table.
import { formatFixed } from "../draw";
import { drawEnrichmentBars } from "../enrichment";
import { drawForestPlot, computeRatioDomain } from "../forest";
import { drawLabeledHeatMap } from "../raster";
import { drawRocCurve } from "../roc-curve";
import { drawKaplanMeierCurves } from "../survival";
import { drawWeightBars } from "../weights";
import { toSurvivalSteps } from "./curves";
import type {
  Figure,
  RatioRow,
  TopGeneSets,
  ScoreHeatMap,
  StudyCurves,
  StudyRocCurve,
  WeightRow,
} from "./types";

const formatStatistic = (name: string, value: number) =>
  value < 1e-4 ? `${name} < 0.0001` : `${name} = ${value.toPrecision(2)}`;

export function createHeatMapFigure({
  studies,
  genes,
  counts,
  samples,
  scores,
}: ScoreHeatMap): Figure {
  const total = counts.reduce((sum, count) => sum + count, 0);
  const rows = [
    { name: "Score", values: scores },
    ...genes.map(({ name, weight, values }) => ({
      name: `${name} ${weight > 0 ? "↑" : "↓"}`,
      values,
    })),
  ];
  return {
    title: "Expression of the top genes",
    caption: [
      `The ${total.toLocaleString("en")} samples of ${studies.join(", ")}, in standard deviations (SD) from each study's mean. Arrows give the sign of each gene's weight.`,
      ...(total > counts.length ? ["A column is the mean of neighbouring samples."] : []),
      ...(genes.some(({ values }) => values.includes(null)) ? ["Grey marks missing values."] : []),
    ].join(" "),
    draw: (canvas) =>
      drawLabeledHeatMap(
        { rows, limit: 2, key: "SD", label: "Samples, by increasing score" },
        canvas,
      ),
    getTable: () => ({
      header: ["first_sample", "samples", "score", ...genes.map(({ name }) => name)],
      rows: samples.map((sample, index) => [
        sample,
        counts[index],
        scores[index],
        ...genes.map(({ values }) => values[index]),
      ]),
    }),
  };
}

export function createEnrichmentFigure({
  collection,
  listSize,
  universe,
  sets,
}: TopGeneSets): Figure {
  const bars = sets.map(({ name, overlap, size, falseDiscoveryRate }) => ({
    name,
    inList: overlap / listSize,
    overall: size / universe,
    note: formatStatistic("FDR", falseDiscoveryRate),
  }));
  return {
    title: `Top gene sets of ${collection}`,
    caption: `Each set's proportion of the list's ${listSize.toLocaleString("en")} annotated genes, and of the background of ${universe.toLocaleString("en")}. A set whose false discovery rate (FDR) is above 0.05 is not significantly enriched.`,
    draw: (canvas) => drawEnrichmentBars(bars, canvas),
    getTable: () => ({
      header: ["set", "in_list", "in_set", "p_value", "false_discovery_rate", "first_genes"],
      rows: sets.map((set) => [
        set.name,
        set.overlap,
        set.size,
        set.pValue,
        set.falseDiscoveryRate,
        set.genes.join(","),
      ]),
    }),
  };
}

export function createSurvivalFigure(curves: StudyCurves): Figure {
  const { study, endpoint, optimistic, low, high, hazardRatio: hazard, logRankP } = curves;
  const groups = [
    { name: "Low", steps: toSurvivalSteps(low) },
    { name: "High", steps: toSurvivalSteps(high) },
  ];
  const tests = [
    hazard
      ? `Hazard ratio of high against low ${formatFixed(hazard.ratio, 2)} (95% confidence interval ${formatFixed(hazard.lower, 2)} to ${formatFixed(hazard.upper, 2)})`
      : "No finite hazard ratio",
    ...(logRankP === null ? [] : [`log-rank ${formatStatistic("P", logRankP)}`]),
  ];
  return {
    title: `Survival in ${study}${optimistic ? " (optimistic)" : ""}`,
    caption: `Kaplan-Meier curves, with patients split at the median score; ticks mark censored times. ${tests.join("; ")}.${optimistic ? " The list was derived from this study, so these curves are not an independent validation." : ""}`,
    draw: (canvas) => drawKaplanMeierCurves({ groups, endpoint }, canvas),
    getTable: () => ({
      header: ["group", "years", "at_risk", "events", "censored", "survival"],
      rows: groups.flatMap(({ name, steps }) =>
        steps.map((step) => [
          name,
          step.years,
          step.atRisk,
          step.events,
          step.censored,
          step.survival,
        ]),
      ),
    }),
  };
}

export function createRocFigure(curve: StudyRocCurve): Figure {
  const { study, optimistic, unfavorableOutcome, auc, falsePositiveRates, sensitivities } = curve;
  return {
    title: `ROC curve in ${study}${optimistic ? " (optimistic)" : ""}`,
    caption: `AUC ${formatFixed(auc.value, 2)} (95% confidence interval ${formatFixed(auc.lower, 2)} to ${formatFixed(auc.upper, 2)}). Above the dashed line, a higher score is associated with ${unfavorableOutcome}.${optimistic ? " The list was derived from this study, so this curve is not an independent validation." : ""}`,
    draw: (canvas) => drawRocCurve(curve, canvas),
    getTable: () => ({
      header: ["false_positive_rate", "sensitivity"],
      rows: falsePositiveRates.map((rate, index) => [rate, sensitivities[index]]),
    }),
  };
}

/** A forest plot. A row whose `estimate` is null appears only in the data table. */
export function createRatioFigure(
  ratios: readonly RatioRow[],
  kind: "Hazard" | "Odds" = "Hazard",
): Figure {
  const rows = ratios.flatMap(({ name, estimate, pooled }) =>
    estimate ? { ...estimate, value: estimate.ratio, name, pooled } : [],
  );
  const label = `${kind} ratio per SD`;
  return {
    title: `${kind} ratio in each study`,
    caption: `Per standard deviation (SD) of the score, with 95% confidence intervals. To the right of the dashed line, a higher score is associated with a worse outcome.${rows.some(({ pooled }) => pooled) ? " The diamond is the pooled estimate." : ""}`,
    draw: (canvas) =>
      drawForestPlot({ rows, reference: 1, domain: computeRatioDomain(rows), label }, canvas),
    getTable: () => ({
      header: ["study", `${kind.toLowerCase()}_ratio`, "lower", "upper"],
      rows: ratios.map(({ name, estimate }) => {
        const { ratio = null, lower = null, upper = null } = estimate ?? {};
        return [name, ratio, lower, upper];
      }),
    }),
  };
}

export function createWeightsFigure(
  gene: string,
  rows: readonly WeightRow[],
  label = "Weight",
): Figure {
  return {
    title: `${gene} in each list`,
    caption: `With a positive weight, higher expression of ${gene} increases the list's score; with a negative weight, it decreases it.`,
    draw: (canvas) => drawWeightBars({ rows, label }, canvas),
    getTable: () => ({
      header: ["list", "weight"],
      rows: rows.map(({ name, weight }) => [name, weight]),
    }),
  };
}
