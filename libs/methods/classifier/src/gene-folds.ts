import { type LogisticGroup, SERIES_TERMS } from "@metafactor/kernels";
import { addScaledVector, computeSum } from "@metafactor/matrix";
import {
  type GroupedLogistic,
  type LogisticFit,
  computeNullLoss,
  MAX_LOG_ODDS_CHANGE,
} from "./logistic";
import { computeProfileLoss } from "./profile";

/**
 * The maximum change in log odds for which the Taylor series is used. Its radius of convergence is
 * π.
 */
const MAX_SERIES_CHANGE = 0.5;

/**
 * One gene's leave-one-out fits. Omitting one sample changes a fit little, so the loss is expanded
 * once around the full-data fit, and each fold then takes constant time. A fold that exceeds
 * `MAX_SERIES_CHANGE`, or omits several samples, is refitted directly.
 */
export class GeneFolds {
  /** The slope without each sample. A sample that is in no group gets the full-data slope. */
  readonly slopes: Float64Array;
  readonly statistics: Float64Array;
  private readonly repeats: { samples: number[]; group: LogisticGroup; memberIndices: number[] }[];
  private readonly nullLosses: Float64Array;
  private readonly profiles: Float64Array[];
  private readonly total = new Float64Array(SERIES_TERMS);

  constructor(
    private readonly model: GroupedLogistic,
    samples: number,
    repeats: number[][] = [],
  ) {
    [this.slopes, this.statistics, this.nullLosses] = [0, 1, 2].map(
      () => new Float64Array(samples),
    );
    this.profiles = model.groups.map(() => new Float64Array(SERIES_TERMS));
    const losses = model.groups.map(({ y, count }) => computeNullLoss(computeSum(y), count));
    model.groups.forEach(({ y, count }, group) => {
      const [poor, otherLosses] = [computeSum(y), computeSum(losses) - losses[group]];
      model.members[group].forEach((sample, i) => {
        this.nullLosses[sample] = otherLosses + computeNullLoss(poor - y[i], count - 1);
      });
    });
    this.repeats = repeats.flatMap((samples) =>
      model.groups.flatMap((group, groupIndex) => {
        const memberIndices = model.members[groupIndex].flatMap((sample, memberIndex) =>
          samples.includes(sample) ? memberIndex : [],
        );
        return memberIndices.length > 0 ? { samples, group, memberIndices } : [];
      }),
    );
  }

  /** Computes `slopes` and `statistics` for every fold. `fit` is the gene's full-data fit. */
  solve(values: Float64Array, fit: LogisticFit): void {
    const { model, slopes, statistics, profiles, total, nullLosses } = this;
    const maxDeviation = model.load(values);
    slopes.fill(model.toOriginalUnits(fit.slope));
    statistics.fill(fit.statistic);
    if (model.range === 0) return;

    total.fill(0);
    model.groups.forEach((group, groupIndex) => {
      group.expandSeries(fit.intercepts[groupIndex], fit.slope);
      computeProfileLoss(profiles[groupIndex], group.series);
      addScaledVector(total, profiles[groupIndex], 1);
    });
    model.groups.forEach((group, groupIndex) => {
      for (let k = 0; k < SERIES_TERMS; k++) group.series[k] += total[k] - profiles[groupIndex][k];
      group.solveFolds();
      const { intercepts, slopes: changes, losses } = group.folds;
      const samples = model.members[groupIndex];
      for (let i = 0; i < samples.length; i++) {
        const [sample, slope] = [samples[i], fit.slope + changes[i]];
        const maxChange = Math.abs(intercepts[i]) + maxDeviation * Math.abs(changes[i]);
        if (
          maxChange < MAX_SERIES_CHANGE &&
          losses[i] >= 0 &&
          Math.abs(slope) < MAX_LOG_ODDS_CHANGE
        ) {
          slopes[sample] = slope / model.range;
          statistics[sample] = Math.max(0, 2 * (nullLosses[sample] - losses[i]));
        } else this.refit([sample], group, [i]);
      }
    });
    for (const { samples, group, memberIndices } of this.repeats)
      this.refit(samples, group, memberIndices);
  }

  private refit(samples: number[], group: LogisticGroup, memberIndices: number[]): void {
    const { slope, statistic } = this.model.fitWithout(group, memberIndices);
    for (const sample of samples) {
      this.slopes[sample] = this.model.toOriginalUnits(slope);
      this.statistics[sample] = statistic;
    }
  }
}
