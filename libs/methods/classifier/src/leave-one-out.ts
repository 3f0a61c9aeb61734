import { withArena } from "@metafactor/kernels";
import { createRange, getRow } from "@metafactor/matrix";
import { GeneFolds } from "./gene-folds";
import { GroupedLogistic } from "./logistic";
import type { ClassifierSettings } from "./settings";
import type { TrainingCohort } from "./types";

/** The significance level of Shen et al., and the corresponding χ² critical value. */
export const SIGNIFICANCE_LEVEL = 0.001;
const CRITICAL_VALUE = 10.827566170662733;

/** Samples are indexed consecutively across the cohorts, which all have the same genes. */
export interface LeaveOneOutResult {
  /** Each gene's fit to all samples. */
  fits: { slope: number; statistic: number }[];
  /** The gene indices, by descending statistic. */
  order: number[];
  significantFolds: Int32Array;
  /** For each sample, the top-ranked genes of the fit without it. */
  rankings: Ranking[];
}

/** Keeps the genes with the largest statistics, sorted, each with its term of the risk index. */
class Ranking {
  readonly genes: Int32Array;
  readonly terms: Float64Array;
  private readonly statistics: Float64Array;
  private size = 0;

  constructor(maxGeneCount: number) {
    this.genes = new Int32Array(maxGeneCount);
    this.terms = new Float64Array(maxGeneCount);
    this.statistics = new Float64Array(maxGeneCount);
  }

  /**
   * Inserts a gene, and returns the new threshold for entry. Genes arrive nearly sorted, so
   * insertion is cheap.
   */
  add(gene: number, statistic: number, term: number): number {
    const { genes, terms, statistics } = this;
    if (this.size < genes.length) this.size++;
    let index = this.size - 1;
    for (; index > 0 && statistics[index - 1] < statistic; index--) {
      genes[index] = genes[index - 1];
      terms[index] = terms[index - 1];
      statistics[index] = statistics[index - 1];
    }
    genes[index] = gene;
    terms[index] = term;
    statistics[index] = statistic;
    return this.size < genes.length ? -1 : statistics[this.size - 1];
  }
}

/**
 * Fits each gene without each patient's samples, and ranks the top `maxGeneCount` genes of every
 * fold.
 */
export function runLeaveOneOut(
  cohorts: Pick<TrainingCohort, "values" | "poor" | "repeats">[],
  maxGeneCount: number,
  intercepts: ClassifierSettings["intercepts"],
): LeaveOneOutResult {
  const poor = cohorts.flatMap(({ poor }) => [...poor]);
  const studyBySample = cohorts.flatMap(({ poor }, study) => Array.from(poor, () => study));
  const classified = createRange(poor.length).filter((sample) => !Number.isNaN(poor[sample]));
  const members =
    intercepts === "common"
      ? [classified]
      : cohorts.map((_, study) => classified.filter((sample) => studyBySample[sample] === study));
  const repeats = cohorts.flatMap(({ repeats }, study) => {
    const start = studyBySample.indexOf(study);
    return repeats.map((samples) => samples.map((sample) => start + sample));
  });
  const pooled = new Float64Array(poor.length);
  const concatenateGene = (gene: number) => {
    let start = 0;
    for (const { values } of cohorts) {
      pooled.set(getRow(values, gene), start);
      start += values.columnIds.length;
    }
    return pooled;
  };

  return withArena((arena) => {
    const model = new GroupedLogistic(arena, members, poor);
    const folds = new GeneFolds(model, poor.length, repeats);
    const genes = cohorts[0].values.rowIds.map((_, gene) => {
      model.load(concatenateGene(gene));
      const fit = model.fit();
      return { fit, slope: model.toOriginalUnits(fit.slope), statistic: fit.statistic };
    });
    const order = createRange(genes.length).sort((a, b) => genes[b].statistic - genes[a].statistic);

    const significantFolds = new Int32Array(genes.length);
    const rankings = poor.map(() => new Ranking(Math.min(maxGeneCount, genes.length)));
    const thresholds = new Float64Array(poor.length).fill(-1);
    const { slopes, statistics } = folds;
    for (const gene of order) {
      folds.solve(concatenateGene(gene), genes[gene].fit);
      for (const sample of classified)
        if (statistics[sample] > CRITICAL_VALUE) significantFolds[gene]++;
      for (let i = 0; i < thresholds.length; i++) {
        if (statistics[i] > thresholds[i])
          thresholds[i] = rankings[i].add(gene, statistics[i], slopes[i] * pooled[i]);
      }
    }
    const fits = genes.map(({ slope, statistic }) => ({ slope, statistic }));
    return { fits, order, significantFolds, rankings };
  });
}
