import { countOutcomes, computeErrorRates } from "@metafactor/evaluation";
import { computeChiSquareTail } from "@metafactor/inference";
import {
  addScaledVector,
  type Matrix,
  createIndexMap,
  computeQuantile,
  getRow,
  computeSum,
} from "@metafactor/matrix";
import { concatenateArrays } from "./compare-groups";
import { runLeaveOneOut } from "./leave-one-out";
import { countClasses } from "./patients";
import type { ClassifierSettings } from "./settings";
import type { Classifier, TrainingCohort } from "./types";

/**
 * Trains the classifier of Shen et al. `cohorts` must have the same genes, and both outcomes
 * overall.
 */
export function trainClassifier(
  cohorts: Pick<TrainingCohort, "values" | "poor" | "repeats">[],
  settings: Omit<ClassifierSettings, "goodOutcomeYears">,
): Classifier {
  const { rowIds } = cohorts[0].values;
  const sortUnique = (values: number[]) => [...new Set(values)].sort((a, b) => a - b);
  const sizes = sortUnique(settings.sizes.map((size) => Math.min(size, rowIds.length)));
  const { fits, order, significantFolds, rankings } = runLeaveOneOut(
    cohorts,
    Math.max(...sizes),
    settings.intercepts,
  );

  const poor = cohorts.flatMap(({ poor }) => [...poor]);
  const splitByCohort = (values: Float64Array) => {
    let end = 0;
    return cohorts.map(({ poor }) => values.slice(end, (end += poor.length)));
  };
  const candidates = sizes.flatMap((size) => {
    const pooled = Float64Array.from(rankings, ({ terms }) => computeSum(terms.subarray(0, size)));
    const indices = splitByCohort(pooled);
    // With an intercept per study, risk indices are not comparable between studies.
    const references = indices.map((studyIndices, study) =>
      settings.intercepts === "study"
        ? selectClassified(studyIndices, cohorts[study].poor)
        : selectClassified(pooled, poor),
    );
    return sortUnique(settings.percentiles).map((percentile) => {
      const high = indices.map((studyIndices, study) =>
        classifyByPercentile(studyIndices, percentile, references[study]),
      );
      const error = computeErrorRates(countOutcomes(concatenateArrays(high), poor))[settings.error];
      return { size, percentile, error, indices, high };
    });
  });
  const classes = countClasses({ poor: Float64Array.from(poor) });
  const best = selectCandidate(candidates, classes, settings);
  const folds = classes.poor + classes.good;
  return {
    genes: order.slice(0, best.size).map((gene) => ({
      gene: rowIds[gene],
      weight: fits[gene].slope,
      pValue: computeChiSquareTail(fits[gene].statistic),
      significantFolds: significantFolds[gene],
    })),
    percentile: best.percentile,
    folds,
    alwaysSignificant: significantFolds.filter((count) => count === folds).length,
    errors: candidates.map(({ size, percentile, error }) => ({ size, percentile, error })),
    indices: best.indices,
    high: best.high,
  };
}

/**
 * Selects the median of the sizes whose errors are within `tolerance` standard errors of the
 * minimum, with its best cutoff. The exact minimum among them is noise. `candidates` must be sorted
 * by size.
 */
function selectCandidate<Candidate extends { size: number; error: number }>(
  candidates: Candidate[],
  { poor, good }: Record<"poor" | "good", number>,
  { error, tolerance }: Pick<ClassifierSettings, "error" | "tolerance">,
): Candidate {
  const ranked = candidates.toSorted((a, b) => a.error - b.error);
  const minError = ranked[0].error;
  const patients = error === "plain" ? poor + good : 4 / (1 / poor + 1 / good);
  const limit = minError + tolerance * Math.sqrt((minError * (1 - minError)) / patients);
  const withinTolerance = candidates.filter(({ error }) => error <= limit);
  const sizes = [...new Set(withinTolerance.map(({ size }) => size))];
  return ranked.find(({ size }) => size === sizes[sizes.length >> 1])!;
}

/**
 * The risk indices that determine the cutoff: those of patients with a known class, or else all.
 */
function selectClassified(indices: Float64Array, poor: ArrayLike<number>): Float64Array {
  const known = indices.filter((_, sample) => !Number.isNaN(poor[sample]));
  return known.length > 0 ? known : indices;
}

/**
 * The risk index of new samples, which must be on the classifier's scale. A missing gene adds 0.
 */
export function computeRiskIndex(
  { genes }: { genes: { gene: string; weight: number }[] },
  values: Matrix,
): Float64Array {
  const rows = createIndexMap(values.rowIds);
  const index = new Float64Array(values.columnIds.length);
  for (const { gene, weight } of genes) {
    if (rows.has(gene)) addScaledVector(index, getRow(values, rows.get(gene)!), weight);
  }
  return index;
}

/** 1 for each of `indices` above the `percentile` of `reference`, otherwise 0. */
export function classifyByPercentile(
  indices: Float64Array,
  percentile: number,
  reference = indices,
): Float64Array {
  const cutoff = computeQuantile(reference, percentile / 100);
  return indices.map((index) => Number(index > cutoff));
}

/** 1 above the median risk score of the patients whose status is known, and otherwise 0. */
export function splitAtMedian(risk: Float64Array, events: ArrayLike<number>): Float64Array {
  const known = risk.filter((_, patient) => !Number.isNaN(events[patient]));
  return classifyByPercentile(risk, 50, known);
}
