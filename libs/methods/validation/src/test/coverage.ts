// Simulated coverage of the 95% confidence intervals, at a fixed count of events.
import {
  computeConcordance,
  computeConcordanceDifference,
  countOutcomes,
  evaluateRisk,
  computeOddsRatio,
  estimateSurvivalAt,
  estimateKaplanMeier,
} from "@metafactor/evaluation";
import {
  HETEROGENEITY_PRIOR_SCALE,
  toLogRatio,
  poolEstimates,
  computeWaldLimits,
} from "@metafactor/inference";
import { computeMean, createRange } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { computeIncrementalValue } from "../incremental-value";

const PATIENT_COUNT = 60;
const COVARIATE_EFFECT = 0.5;

/** Proportional hazards, with follow-up until the `eventCount`-th event. */
export function simulateCohort(random, eventCount, effect, options = {}) {
  const { patientCount = PATIENT_COUNT, covariateEffect = 0 } = options;
  const drawNormals = () => Float64Array.from(createRange(patientCount), () => random.drawNormal());
  const [risk, covariate] = [drawNormals(), drawNormals()];
  const times = risk.map(
    (x, i) =>
      -Math.log(random.drawUniform()) / Math.exp(effect * x + covariateEffect * covariate[i]),
  );
  const lastTime = times.toSorted()[eventCount - 1];
  return {
    risk,
    covariate,
    comparator: risk.map((x, i) => 0.6 * x + 0.8 * covariate[i]),
    years: times.map((time) => Math.min(time, lastTime)),
    events: times.map((time) => Number(time <= lastTime)),
  };
}

/** The fraction of the non-null `intervals` that contain `expected`. */
function computeCoverage(intervals, expected) {
  const present = intervals.filter(Boolean);
  return present.length === 0
    ? null
    : computeMean(
        present.map(({ lower, upper }) => Number(lower <= expected && expected <= upper)),
      );
}

/** By default the true value is the mean of the estimates, which for C are unbiased. */
function computeWaldCoverage(
  estimates,
  expected = computeMean(estimates.map(({ value }) => value)),
) {
  return computeCoverage(
    estimates.map((estimate) => estimate && computeWaldLimits(estimate)),
    expected,
  );
}

/** `effect` is the log hazard ratio per standard deviation: 0.75 gives a C of about 0.7. */
export function measureCoverage(eventCount, effect, drawCount) {
  const random = new RandomGenerator(`coverage ${eventCount} ${effect}`);
  const simulateCohorts = (options) =>
    createRange(drawCount).map(() => simulateCohort(random, eventCount, effect, options));
  const cohorts = simulateCohorts();
  const evaluations = cohorts.map((cohort) => evaluateRisk(cohort.risk, cohort));
  const concordances = evaluations.map(({ concordance }) => concordance);
  const trueConcordance = computeMean(concordances.map(({ value }) => value));
  const logRatios = evaluations.map(({ hazardRatio }) => hazardRatio && toLogRatio(hazardRatio));
  const poolGroups = (estimates, size, priorScale) =>
    createRange(Math.floor(drawCount / size)).map((group) =>
      poolEstimates(estimates.slice(size * group, size * (group + 1)).filter(Boolean), priorScale),
    );
  const measurePooledConcordance = (size) =>
    computeWaldCoverage(
      poolGroups(concordances, size, HETEROGENEITY_PRIOR_SCALE.concordance),
      trueConcordance,
    );

  const counts = cohorts.map(({ risk, events }) =>
    countOutcomes(
      risk.map((x) => Number(x > 0)),
      events,
    ),
  );
  const computeOdds = (group) =>
    computeMean(counts.map((count) => count[group].poor)) /
    computeMean(counts.map((count) => count[group].good));

  const adjusted = simulateCohorts({ covariateEffect: COVARIATE_EFFECT });
  const gains = adjusted.map((cohort) =>
    computeIncrementalValue(
      cohort.risk,
      [{ name: "covariate", variables: [cohort.covariate] }],
      cohort,
      1,
    ),
  );
  const trueGains = adjusted.map(({ risk, covariate, ...outcomes }) => {
    const predictor = risk.map((x, i) => effect * x + COVARIATE_EFFECT * covariate[i]);
    return (
      computeConcordance(predictor, outcomes).value - computeConcordance(covariate, outcomes).value
    );
  });

  // `eventCount` is here the expected count, by a horizon of 1.
  const trueSurvival = 1 - eventCount / PATIENT_COUNT;
  const survivals = createRange(drawCount).map(() => {
    const years = createRange(PATIENT_COUNT).map(
      () => Math.log(random.drawUniform()) / Math.log(trueSurvival),
    );
    return estimateSurvivalAt(estimateKaplanMeier({ years, events: years.map(() => 1) }), 1);
  });

  return {
    concordance: computeWaldCoverage(concordances),
    difference: computeWaldCoverage(
      cohorts.map((cohort) => computeConcordanceDifference(cohort.risk, cohort.comparator, cohort)),
    ),
    pooledTwo: measurePooledConcordance(2),
    pooledFive: measurePooledConcordance(5),
    gain: computeWaldCoverage(
      gains.map((gain) => gain?.difference),
      computeMean(trueGains),
    ),
    adjustedHazardRatio: computeWaldCoverage(
      gains.map((gain) => gain?.logHazardRatio),
      effect,
    ),
    hazardRatio: computeWaldCoverage(logRatios, effect),
    pooledHazardRatio: computeWaldCoverage(
      poolGroups(logRatios, 5, HETEROGENEITY_PRIOR_SCALE.logHazardRatio),
      effect,
    ),
    oddsRatio: computeCoverage(
      counts.map(computeOddsRatio),
      computeOdds("high") / computeOdds("low"),
    ),
    survival: computeCoverage(survivals, trueSurvival),
  };
}
