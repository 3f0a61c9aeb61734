import { computeDotProduct, createRange } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { expect, it } from "vitest";
import { evaluateRisk } from "./evaluate-risk";
import {
  inflateRatioVariance,
  inflateSplitVariance,
  OUT_OF_FOLD_VARIANCE_INFLATION,
  inflateVariance,
} from "./out-of-fold";

/**
 * Evaluates out-of-fold risk scores: six noise variables weighted by their covariance with the
 * events.
 */
function evaluateNoise(seed) {
  const random = new RandomGenerator(`folds ${seed}`);
  const patients = createRange(100);
  const scores = patients.map(() => Float64Array.from(createRange(6), () => random.drawNormal()));
  const events = patients.map((i) => Number(i < 50));
  const years = events.map((event) => (event ? random.drawUniform() : 1));
  const weights = createRange(5).map((fold) =>
    Float64Array.from(createRange(6), (k) =>
      patients.reduce((total, i) => total + (i % 5 !== fold) * scores[i][k] * (events[i] - 0.5), 0),
    ),
  );
  const risk = patients.map((i) => computeDotProduct(scores[i], weights[i % 5]));
  return evaluateRisk(risk, { years, events });
}

const outOfFold = ({ concordance, hazardRatio, medianSplit }) => ({
  concordance: inflateVariance(concordance, OUT_OF_FOLD_VARIANCE_INFLATION),
  hazardRatio: inflateRatioVariance(hazardRatio, OUT_OF_FOLD_VARIANCE_INFLATION),
  medianSplit: inflateSplitVariance(medianSplit, OUT_OF_FOLD_VARIANCE_INFLATION),
});

const unadjusted = createRange(2000).map(evaluateNoise);

it.each([
  ["C", ({ concordance: c }) => Math.abs(c.value - 0.5) > 1.96 * c.standardError],
  ["the hazard ratio", ({ hazardRatio }) => hazardRatio.pValue < 0.05],
  ["the log-rank test", ({ medianSplit }) => medianSplit.logRank.pValue < 0.05],
])("keeps the type I error of %s near 5%, unlike unadjusted standard errors", (_, rejects) => {
  expect(unadjusted.filter(rejects).length / unadjusted.length).toBeGreaterThan(0.08);
  expect(unadjusted.map(outOfFold).filter(rejects).length / unadjusted.length).toBeLessThan(0.07);
});
