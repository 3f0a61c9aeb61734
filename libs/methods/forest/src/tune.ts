// Cross-validation that repeats the screening in each fold. Out-of-bag scores would be optimistic, and
// would favour small leaves, because the genes were screened on the out-of-bag patients too.
import { poolStudies } from "@metafactor/classifier";
import { createConcordanceCalculator, sortKnownPatients } from "@metafactor/evaluation";
import { type ForestSettings, growForest } from "@metafactor/kernels";
import { computeSum, createRange } from "@metafactor/matrix";
import type { RandomGenerator } from "@metafactor/mcmc";
import { assignInnerFolds } from "@metafactor/ridge";
import { binStandardScores } from "./bins";
import { type Cohort, createForestData } from "./forest-data";
import { screenGenes } from "./screen";
import { averageTrees } from "./trees";

const TREE_COUNT = 100;
/** Multiples of the square root of the gene count. */
const CANDIDATE_FACTORS = [1, 3];
const LEAF_SIZES = [5, 15, 45];

function createGrid(geneCount: number, patientCount: number): ForestSettings[] {
  const counts = CANDIDATE_FACTORS.map((factor) =>
    Math.min(geneCount, Math.ceil(factor * Math.sqrt(geneCount))),
  );
  // A larger leaf size requires enough patients for 6 leaves.
  const sizes = LEAF_SIZES.filter((size, index) => index === 0 || 6 * size <= patientCount);
  return sizes.flatMap((minLeafSize) =>
    [...new Set(counts)].map((candidateCount) => ({
      treeCount: TREE_COUNT,
      candidateCount,
      minLeafSize,
    })),
  );
}

/** The sum over studies of the event count times C − ½. For a binary outcome, C is the AUC. */
function sumConcordances(cohorts: Cohort[], risk: Float64Array[]): number {
  const terms = cohorts.map((cohort, study) => {
    const known = sortKnownPatients(cohort.values.columnIds, cohort);
    const events = known.map((i) => cohort.events[i]);
    const years = known.map((i) => cohort.years[i] || 0);
    const value = createConcordanceCalculator({ years, events })(known.map((i) => risk[study][i]));
    return computeSum(events) * (value - 0.5) || 0;
  });
  return computeSum(terms);
}

/**
 * The settings with the highest cross-validated C, and their out-of-fold risk score for each sample of
 * each cohort. `geneCount` is the number of screened genes.
 */
export function tuneForest(cohorts: Cohort[], geneCount: number, random: RandomGenerator) {
  const { folds: pooledFolds, foldCount } = assignInnerFolds(poolStudies(cohorts));
  const folds = cohorts.map(({ events }) => pooledFolds.splice(0, events.length));
  const patientCount = computeSum(
    cohorts.map(({ events }) => events.filter(Number.isFinite).length),
  );
  const candidates = createGrid(geneCount, patientCount).map((settings) => ({
    settings,
    risk: cohorts.map(({ events }) => events.map(() => NaN)),
  }));
  for (const fold of createRange(foldCount)) {
    const testStudies = createRange(cohorts.length).filter((study) => folds[study].includes(fold));
    const training = cohorts
      .map((cohort, study) => ({
        ...cohort,
        events: cohort.events.map((event, i) => (folds[study][i] === fold ? NaN : event)),
      }))
      .filter(({ events }) => events.some(Number.isFinite));
    if (testStudies.length === 0 || training.length === 0) continue;
    const { genes } = screenGenes(training);
    const data = createForestData(training, genes);
    const testBins = testStudies.map((study) => binStandardScores(cohorts[study].values, genes));
    for (const { settings, risk } of candidates) {
      const { nodes } = growForest(data, settings, random);
      testStudies.forEach((study, index) =>
        averageTrees(nodes, testBins[index], folds[study].length).forEach((value, i) => {
          if (folds[study][i] === fold) risk[study][i] = value;
        }),
      );
    }
  }
  const scores = candidates.map(({ risk }) => sumConcordances(cohorts, risk));
  return candidates[scores.indexOf(Math.max(...scores))];
}
