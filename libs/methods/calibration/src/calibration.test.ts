// `libs/learning/metrics/src/calibration.test.ts` compares the probabilities with R's.
import { computeMean } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { describe, expect, it } from "vitest";
import { computeAbsoluteRisk, getRiskGroups } from "./absolute-risk";
import { fitCalibration, recalibrate } from "./calibration";

const settings = { isStandardized: false, horizons: [5] };

/** Exponential times, censored at 10 years. */
function simulateCohort(patientCount, { rate = 0.1, slope = 0.7, center = 0 } = {}) {
  const random = new RandomGenerator(`${patientCount}/${rate}/${slope}`);
  const scores = Float64Array.from({ length: patientCount }, () => center + random.drawNormal());
  const times = scores.map(
    (score) => -Math.log(random.drawUniform()) / (rate * Math.exp(slope * score)),
  );
  return {
    scores,
    years: times.map((time) => Math.min(10, time)),
    events: times.map((time) => Number(time < 10)),
  };
}

const predictSurvival = (calibration, ...scores) => [
  ...computeAbsoluteRisk(calibration, Float64Array.from(scores)).survival_5y,
];

describe("fitCalibration", () => {
  it("recovers the true survival where the scores' location differs between studies", () => {
    const cohorts = [simulateCohort(2000, { center: -1 }), simulateCohort(2001, { center: 2 })];
    const actual = predictSurvival(fitCalibration(cohorts, settings), -1, 0, 2);
    [-1, 0, 2].forEach((score, index) =>
      expect(Math.abs(actual[index] - Math.exp(-0.5 * Math.exp(0.7 * score)))).toBeLessThan(0.02),
    );
  });

  it("does not reverse the ranking if the slope is negative", () => {
    const calibration = fitCalibration([simulateCohort(200, { slope: -0.7 })], settings);
    const [low, high] = predictSurvival(calibration, -2, 2);
    expect(low).toBe(high);
    expect(getRiskGroups(computeAbsoluteRisk(calibration, Float64Array.of(-2, 2)))).toEqual([
      "low",
      "high",
    ]);
  });

  it("gives survival up to the end of follow-up, and not beyond", () => {
    const calibration = fitCalibration([simulateCohort(100)], {
      ...settings,
      horizons: [1e-9, 10, 10.5],
    });
    const risk = computeAbsoluteRisk(calibration, Float64Array.of(0));
    expect(risk["survival_1e-9y"][0]).toBe(1);
    expect(risk.survival_10y[0]).toBeCloseTo(Math.exp(-1), 0.5);
    expect(risk["survival_10.5y"][0]).toBeNaN();
  });

  it("gives no probability from under 10 events", () => {
    expect(predictSurvival(fitCalibration([simulateCohort(9)], settings), 0)).toEqual([NaN]);
  });

  it("ranks a score among the training scores, counting ties half", () => {
    const cohort = { ...simulateCohort(5), scores: Float64Array.of(3, 1, NaN, 2, 2) };
    const risk = computeAbsoluteRisk(
      fitCalibration([cohort], settings),
      Float64Array.of(0, 2, 2.5, 9, NaN),
    );
    expect([...risk.percentile]).toEqual([0, 50, 75, 100, NaN]);
    expect(getRiskGroups(risk)).toEqual(["low", "low", "high", "high", null]);
  });
});

describe("recalibrate", () => {
  const trained = fitCalibration([simulateCohort(500)], settings);

  it("refits only the baseline hazard to a small cohort", () => {
    const cohort = simulateCohort(90, { rate: 0.4 });
    const { calibration, isSlopeRefitted } = recalibrate(trained, cohort);
    expect(isSlopeRefitted).toBe(false);
    expect(calibration).toMatchObject({ slope: trained.slope, threshold: trained.threshold });
    const observed = computeMean(cohort.years.map((time) => Number(time > 5)));
    expect(computeMean(predictSurvival(calibration, ...cohort.scores))).toBeCloseTo(observed, 1);
    expect(computeMean(predictSurvival(trained, ...cohort.scores))).toBeGreaterThan(observed + 0.2);
  });

  it("also refits the slope to a large cohort", () => {
    const { calibration } = recalibrate(trained, simulateCohort(3000, { slope: 0.2 }));
    expect(calibration.slope).toBeCloseTo(0.2, 1);
    expect(calibration.trainingScores).toEqual(trained.trainingScores);
  });
});
