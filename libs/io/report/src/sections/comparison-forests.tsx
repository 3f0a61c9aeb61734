import { drawForestPlot, type ForestPlotRow } from "@metafactor/figures";
import type { Estimate } from "@metafactor/inference";
import {
  getConcordanceInterval,
  getDifferenceInterval,
  getOverallResult,
  getRandomDifference,
  type IntervalEstimate,
} from "@metafactor/metrics";
import type {
  ValidationResult,
  ValidationStatistics,
  RandomComparison,
} from "@metafactor/validation";
import {
  formatEquation,
  formatValidationTitle,
  compareWithRandomSignatures,
  formatInteger,
  formatPercent,
  formatPValue,
  getOutcomeTerms,
} from "@metafactor/messages";
import { ReportFigure, type PanelDefinition } from "../page";

export type NamedResult = ValidationStatistics & { name: string; pooled: boolean };

export function getNamedResults({ cohorts, pooled }: ValidationResult): NamedResult[] {
  return [
    ...cohorts.map((cohort) => ({ ...cohort, name: cohort.study, pooled: false })),
    ...(pooled ? [{ ...pooled, name: "Pooled", pooled: true }] : []),
  ];
}

/** Extends the axis domain from `min` to `max` so that it contains the intervals of `rows`. */
export function extendDomain(rows: ForestPlotRow[], min: number, max: number): [number, number] {
  return [
    Math.min(min, ...rows.map(({ lower }) => lower)),
    Math.max(max, ...rows.map(({ upper }) => upper)),
  ];
}

/** Forest plots of C, and of ΔC against each comparator. All ΔC panels have the same axis. */
export function ComparisonForests(appraisal: ValidationResult) {
  const overall = getOverallResult(appraisal);
  const terms = getOutcomeTerms(appraisal.cohorts);
  const delta = `Δ${terms.index}`;
  const createRows = (
    getInterval: (result: ValidationStatistics) => IntervalEstimate | null | undefined,
  ): ForestPlotRow[] =>
    getNamedResults(appraisal).flatMap((result) => {
      const interval = getInterval(result);
      return interval ? { ...interval, name: result.name, pooled: result.pooled } : [];
    });
  const createDifferenceRows = (
    getComparison: (result: ValidationStatistics) => { difference: Estimate } | null | undefined,
  ) =>
    createRows((result) => {
      const comparison = getComparison(result);
      return comparison && getDifferenceInterval(comparison.difference);
    });

  const differences: { name: string; title: string; note?: string; rows: ForestPlotRow[] }[] = [
    ...overall.baselines.map((comparator) => ({
      name: comparator.name,
      title: `Against ${comparator.name}${appraisal.reversed.includes(comparator.name) ? " (sign-flipped)" : ""}`,
      note: formatTest(comparator),
      rows: createDifferenceRows(({ baselines }) =>
        baselines.find(({ name }) => name === comparator.name),
      ),
    })),
    {
      name: "Random genes",
      title: "Against random signatures",
      note: overall.random ? formatRandomTest(overall.random, appraisal) : undefined,
      rows: createRows(({ random }) => random && getRandomDifference(random)),
    },
    {
      name: "Clinical model",
      title: "Against the within-cohort clinical model",
      note: formatTest(overall.gain?.standalone),
      rows: createDifferenceRows(({ gain }) => gain?.standalone),
    },
    {
      name: "Added to clinical",
      title: "Added to the within-cohort clinical model",
      rows: createDifferenceRows(({ gain }) => gain),
    },
  ].filter(({ rows }) => rows.length > 0);
  const domain = extendDomain(
    differences.flatMap(({ rows }) => rows),
    -0.05,
    0.05,
  );
  // With a single cohort, all the differences are rows of one panel.
  const differencePanels =
    appraisal.pooled || differences.length === 0
      ? differences
      : [
          {
            title: "Against each comparator",
            note: undefined,
            rows: differences.map(({ name, rows }) => ({ ...rows[0], name })),
          },
        ];
  const concordances = createRows(
    ({ concordance }) => concordance && getConcordanceInterval(concordance),
  );
  const heterogeneity = appraisal.pooled?.concordance?.heterogeneity;
  return (
    <ReportFigure
      label={formatValidationTitle(appraisal)}
      title={`${terms.indexTitle}, and ${delta} against each comparator`}
      note={[
        "Bars are 95% confidence intervals; values to the right of a dashed line favour the model. ",
        appraisal.pooled &&
          `Cohorts are pooled with random effects${overall.gain ? ` (${delta} over the within-cohort clinical model is weighted by ${terms.isBinary ? `${terms.unfavorableClass}s` : "events"})` : ""}, and I² is the proportion of variance that is due to heterogeneity between cohorts. `,
        overall.random &&
          `Each of ${formatInteger(appraisal.randomSignatures)} random signatures has as many genes as the model has in that cohort, up to half of all genes (see random-signatures.tsv), weighted by their ${terms.regression} scores in the model's training patients. Their bar spans the central 95% of ${delta} over the draws${appraisal.pooled ? ", and their pooled row is a mean" : ""}.`,
      ]}
      panels={[
        {
          title: "The model",
          note: heterogeneity === undefined ? undefined : `I² = ${formatPercent(heterogeneity)}`,
          draw: (canvas) =>
            drawForestPlot(
              {
                rows: concordances,
                domain: extendDomain(concordances, 0.45, 0.75),
                reference: 0.5,
                label: terms.indexLabel,
              },
              canvas,
            ),
        },
        ...differencePanels.map(({ title, note, rows }): PanelDefinition => ({
          title,
          note,
          draw: (canvas) => drawForestPlot({ rows, domain, reference: 0, label: delta }, canvas),
        })),
      ]}
    />
  );
}

function formatTest(test?: { pValue: number } | null): string | undefined {
  return test ? formatEquation("P", formatPValue(test.pValue)) : undefined;
}

function formatRandomTest(random: RandomComparison, { randomSignatures }: ValidationResult) {
  const { name, verdict } = compareWithRandomSignatures(random, randomSignatures);
  return verdict === "worse" ? `Worse than ${name}` : formatTest(random);
}
