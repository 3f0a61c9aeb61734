import type { PoePopulation } from "@metafactor/kernels";
import { computeCholesky, invertCholesky, createRange } from "@metafactor/matrix";
import type { PosteriorMeans } from "./posterior-means";

/**
 * The interval width of a midpoint rule for z in [0, 4.5]. The middle class's mass beyond is
 * negligible.
 */
const INTERVAL_WIDTH = 0.5;
const MIDPOINTS = createRange(9).map((point) => (point + 0.5) * INTERVAL_WIDTH);
/** Keeps quadrature error from making the missing information exceed the complete information. */
const SAFETY_FACTOR = 0.99;
const NORMAL_DENSITIES = MIDPOINTS.map((z) => Math.exp(-0.5 * z * z) / Math.sqrt(2 * Math.PI));

/**
 * For each gene, a Cholesky factor of the approximate posterior covariance of μ, log σ and the two
 * log heights: the inverse of the prior precision plus the Fisher information. That is the
 * complete-data information, with known classes, minus the missing information.
 */
export function computeGeneMetric(
  typical: PosteriorMeans,
  population: PoePopulation,
  { samples, free }: { samples: number; free: number },
): Float32Array[] {
  const rows = createRange(10).map(() => new Float32Array(typical.logSpread.length));
  const information = new Float64Array(16);
  const contrast = new Float64Array(4);
  typical.logSpread.forEach((logSd, g) => {
    const sd = Math.exp(logSd);
    const odds = typical.sides.map(({ logOdds }) => Math.exp(logOdds[g]));
    const middleWeight = 1 / (1 + odds[0] + odds[1]);
    const count = free * middleWeight + samples - free;
    information.fill(0);
    information[0] = count / (sd * sd) + 1 / (population.meanSpread * population.meanSpread);
    information[5] = 2 * count + (4 * population.rate) / (sd * sd);
    information[14] = -free * odds[0] * odds[1] * middleWeight * middleWeight;
    for (const side of [0, 1]) {
      const [classWeight, priorSd] = [odds[side] * middleWeight, population.logOddsSpread[side]];
      information[10 + 5 * side] +=
        free * classWeight * (1 - classWeight) + 1 / (priorSd * priorSd);
      const level = Math.exp(typical.sides[side].logHeight[g]) * sd;
      const standardizedLimit = odds[side] / level;
      MIDPOINTS.forEach((z, point) => {
        // No information is missing beyond the limit. Subtracting any could make the total
        // negative.
        const width = Math.min(
          Math.max(standardizedLimit - point * INTERVAL_WIDTH, 0),
          INTERVAL_WIDTH,
        );
        const missingInformation =
          (SAFETY_FACTOR * free * middleWeight * width * NORMAL_DENSITIES[point] * level) /
          (NORMAL_DENSITIES[point] + level);
        contrast.fill(0).set([(side === 0 ? z : -z) / sd, z * z - 1]);
        contrast[2 + side] = -1;
        for (let k = 0; k < 16; k++)
          information[k] -= missingInformation * contrast[k >> 2] * contrast[k & 3];
      });
    }
    const factor = factorizeCovariance(information);
    for (let row = 0, index = 0; row < 4; row++) {
      for (let column = 0; column <= row; column++) rows[index++][g] = factor[4 * row + column];
    }
  });
  return rows;
}

function factorizeCovariance(information: Float64Array): Float64Array {
  const lower = information.slice();
  computeCholesky(lower, 4);
  const covariance = invertCholesky(lower, 4);
  computeCholesky(covariance, 4);
  return covariance;
}
