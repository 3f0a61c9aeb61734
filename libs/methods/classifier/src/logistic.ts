import { type Arena, LogisticGroup } from "@metafactor/kernels";
import { computeDotProduct, computeSum } from "@metafactor/matrix";

/** The maximum change in log odds over a variable's range. Only complete separation reaches it. */
export const MAX_LOG_ODDS_CHANGE = 20;
const MAX_ITERATIONS = 200;
/**
 * Convergence tolerance on the Newton decrement, which predicts the next step's decrease in loss.
 */
const TOLERANCE = 1e-13;

export interface LogisticFit {
  intercepts: number[];
  /** The change in log odds over the variable's range. */
  slope: number;
  /** The Fisher information for the slope. */
  information: number;
  /** The likelihood ratio statistic. Unlike Wald's, it ranks a separating variable first. */
  statistic: number;
}

/** The negative log likelihood of an intercept alone. */
export function computeNullLoss(poor: number, count: number): number {
  const computeTerm = (part: number) => (part > 0 ? -part * Math.log(part / count) : 0);
  return computeTerm(poor) + computeTerm(count - poor);
}

/** Univariate logistic regressions of one outcome, with an intercept for each group. */
export class GroupedLogistic {
  readonly groups: LogisticGroup[];
  /** The range of the loaded variable. The groups store it centered and divided by this. */
  range = 0;

  /**
   * `members` lists each group's samples. A group with one outcome class is uninformative and is
   * dropped.
   */
  constructor(
    arena: Arena,
    readonly members: number[][],
    outcomes: ArrayLike<number>,
  ) {
    this.members = members.filter((group) => group.some((i) => outcomes[i] !== outcomes[group[0]]));
    this.groups = this.members.map((samples) => {
      const group = new LogisticGroup(arena, samples.length);
      group.y.set(samples.map((sample) => outcomes[sample]));
      return group;
    });
  }

  /** Loads a variable. Returns its maximum absolute deviation from its mean, divided by `range`. */
  load(values: ArrayLike<number>): number {
    let [minimum, maximum, total, count] = [Infinity, -Infinity, 0, 0];
    for (const samples of this.members) {
      count += samples.length;
      for (const sample of samples) {
        const value = values[sample];
        if (value < minimum) minimum = value;
        if (value > maximum) maximum = value;
        total += value;
      }
    }
    const [mean, unit] = [total / count, maximum > minimum ? 1 / (maximum - minimum) : 0];
    this.range = unit > 0 ? maximum - minimum : 0;
    this.members.forEach((samples, group) => {
      const { x } = this.groups[group];
      for (let i = 0; i < samples.length; i++) x[i] = (values[samples[i]] - mean) * unit;
    });
    return Math.max(maximum - mean, mean - minimum) * unit;
  }

  fit(): LogisticFit {
    return maximizeLikelihood(this.groups.map((group) => summarizeGroup(group, group.count)));
  }

  /**
   * Fits without the ascending `excludedIndices` of `group`. It starts from a zero slope, so those
   * samples cannot influence the result.
   */
  fitWithout(group: LogisticGroup, excludedIndices: number[]): LogisticFit {
    const keptCount = group.count - excludedIndices.length;
    const swap = (index: number) => {
      const [from, to] = [excludedIndices[index], keptCount + index];
      for (const v of [group.x, group.y]) [v[from], v[to]] = [v[to], v[from]];
    };
    for (let index = excludedIndices.length - 1; index >= 0; index--) swap(index);
    const parts = this.groups.map((item) =>
      summarizeGroup(item, item === group ? keptCount : item.count),
    );
    const fit = maximizeLikelihood(parts.filter(({ poor, count }) => poor > 0 && poor < count));
    for (let index = 0; index < excludedIndices.length; index++) swap(index);
    return fit;
  }

  /** Converts a slope per `range` of the loaded variable to a slope per original unit. */
  toOriginalUnits(slope: number): number {
    return this.range > 0 ? slope / this.range : 0;
  }
}

function summarizeGroup(group: LogisticGroup, count: number) {
  const y = group.y.subarray(0, count);
  return { group, count, poor: computeSum(y), poorSum: computeDotProduct(y, group.x) };
}

/** Newton's method with step halving. The intercepts are eliminated from each step. */
function maximizeLikelihood(parts: ReturnType<typeof summarizeGroup>[]): LogisticFit {
  const start = parts.map(({ poor, count }) => Math.log(poor / (count - poor)));
  let best = { intercepts: start, slope: 0, information: 0, loss: Infinity };
  let [intercepts, slope] = [start, 0];
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    let [loss, score, information, decrement] = [0, 0, 0, 0];
    const interceptUpdates = parts.map(({ group, count, poor, poorSum }, index) => {
      group.computeSums(intercepts[index], slope, count);
      const { sums } = group;
      const [excess, weight, center] = [poor - sums[1], sums[3], sums[4] / sums[3]];
      loss += sums[0] - intercepts[index] * poor - slope * poorSum;
      score += poorSum - sums[2] - center * excess;
      information += sums[5] - center * sums[4];
      decrement += (excess * excess) / weight;
      return { step: excess / weight, center };
    });
    if (!(loss <= best.loss * (1 + 1e-12) && decrement < Infinity)) {
      intercepts = intercepts.map((value, index) => (value + best.intercepts[index]) / 2);
      slope = (slope + best.slope) / 2;
      continue;
    }
    best = { intercepts, slope, information, loss };
    const unclampedSlope = information > 1e-12 ? slope + score / information : slope;
    const change =
      Math.max(-MAX_LOG_ODDS_CHANGE, Math.min(MAX_LOG_ODDS_CHANGE, unclampedSlope)) - slope;
    if (decrement + change * score < TOLERANCE) break;
    intercepts = intercepts.map(
      (value, index) =>
        value + interceptUpdates[index].step - interceptUpdates[index].center * change,
    );
    slope += change;
  }
  const initialLoss = computeSum(parts.map(({ poor, count }) => computeNullLoss(poor, count)));
  const { loss, ...fit } = best;
  return { ...fit, statistic: best.slope === 0 ? 0 : Math.max(0, 2 * (initialLoss - loss)) };
}
