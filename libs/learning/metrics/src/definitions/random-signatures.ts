// The null distribution of C: random signatures of the model's size, weighted in its training patients.
import { computeCohortMean, createConcordanceCalculator } from "@metafactor/evaluation";
import type { Metric, MetricValue, ScoredCohort } from "@metafactor/learning";
import { computeQuantile, hasVariation } from "@metafactor/matrix";

interface NullDistribution {
  observed: number;
  draws: number[];
}

function getNullDistribution({
  risk,
  outcomes,
  randomSignatures,
}: ScoredCohort): NullDistribution | null {
  const draws = randomSignatures?.concordances ?? [];
  const observed = hasVariation(risk) ? createConcordanceCalculator(outcomes)(risk) : NaN;
  return draws.length > 0 && !Number.isNaN(observed) ? { observed, draws } : null;
}

/** A pooled draw is the mean of that draw over the studies. */
function defineNullMetric(
  name: string,
  label: string,
  summarize: (distribution: NullDistribution) => MetricValue,
): Metric {
  return {
    name,
    label,
    binaryLabel: label.replace(/\bC\b/, "AUC"),
    scopes: ["overall"],
    compute(cohort) {
      const distribution = getNullDistribution(cohort);
      return distribution && summarize(distribution);
    },
    pool(values) {
      const studies = values.map(({ cohort, events }) => ({
        ...getNullDistribution(cohort)!,
        events,
      }));
      return summarize({
        observed: computeCohortMean(studies, ({ observed }) => observed),
        draws: studies[0].draws.map((_, index) =>
          computeCohortMean(studies, ({ draws }) => draws[index]),
        ),
      });
    },
  };
}

export const randomSignatureMetrics: Metric[] = [
  // The median and the central 95% of the draws. P is one-sided, and counts the model as a draw.
  defineNullMetric("random_concordance", "C of random signatures", ({ observed, draws }) => {
    const [lower, value, upper] = [0.025, 0.5, 0.975].map((level) => computeQuantile(draws, level));
    const count = draws.filter((draw) => draw >= observed).length;
    return { value, lower, upper, pValue: (count + 1) / (draws.length + 1) };
  }),
  defineNullMetric(
    "random_signatures_better",
    "Random signatures with a higher C",
    ({ observed, draws }) => ({
      value: draws.filter((draw) => draw > observed).length,
    }),
  ),
  {
    name: "random_signature_genes",
    label: "Genes in each random signature",
    scopes: ["overall"],
    compute: (cohort) => getNullDistribution(cohort) && { value: cohort.randomSignatures!.genes },
  },
];
