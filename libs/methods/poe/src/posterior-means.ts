import type { PoeKernel } from "@metafactor/kernels";
import { addScaledVector } from "@metafactor/matrix";
import type { LikelihoodApproximation } from "./joint-move";

const SIDE_FIELDS = ["logHeight", "logOdds", "limit", "members", "score"] as const;

/** `squares` is the mean squared log odds, and `products` the mean of log odds × score. */
type SideAverages = Record<(typeof SIDE_FIELDS)[number] | "squares" | "products", Float64Array>;

/** Each gene's posterior means over one round of the pilot chain. */
export interface PosteriorMeans {
  mean: Float64Array;
  logSpread: Float64Array;
  sides: SideAverages[];
}

export function computePosteriorMeans(
  kernel: PoeKernel,
  sweeps: number,
  sweep?: () => void,
): PosteriorMeans {
  const createZeros = () => new Float64Array(kernel.genes);
  const [mean, logSpread] = [createZeros(), createZeros()];
  const sides = [0, 1].map(
    () =>
      Object.fromEntries(
        [...SIDE_FIELDS, "squares", "products"].map((name) => [name, createZeros()]),
      ) as SideAverages,
  );
  for (let sweepIndex = 0; sweepIndex < sweeps; sweepIndex++) {
    sweep?.();
    addScaledVector(mean, kernel.read("mean"), 1 / sweeps);
    addScaledVector(logSpread, kernel.read("logSpread"), 1 / sweeps);
    sides.forEach((averages, side) => {
      for (const field of SIDE_FIELDS)
        addScaledVector(averages[field], kernel.read(field, side), 1 / sweeps);
      const [logOdds, scores] = [kernel.read("logOdds", side), kernel.read("score", side)];
      for (let g = 0; g < logOdds.length; g++) {
        averages.squares[g] += (logOdds[g] * logOdds[g]) / sweeps;
        averages.products[g] += (logOdds[g] * scores[g]) / sweeps;
      }
    });
  }
  return { mean, logSpread, sides };
}

/**
 * A floor on the variance, which keeps the slope finite for a gene whose log odds barely changed.
 */
const MIN_VARIANCE = 0.01;

/** Regresses each gene's score on its log odds. */
export function approximateLikelihood({
  logOdds,
  score,
  squares,
  products,
  members,
  limit,
}: SideAverages): LikelihoodApproximation {
  const information = logOdds.map(
    (mean, g) =>
      Math.max(mean * score[g] - products[g], 0) / Math.max(squares[g] - mean * mean, MIN_VARIANCE),
  );
  return {
    information,
    pull: information.map((value, g) => score[g] + value * logOdds[g]),
    cost: members.map((count, g) => Math.max(count, 0) / limit[g]),
  };
}
