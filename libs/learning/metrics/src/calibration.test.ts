import { computeAbsoluteRisk, fitCalibration } from "@metafactor/calibration";
import { MetricIndex, POOLED_STUDY } from "@metafactor/learning";
import { computeMean } from "@metafactor/matrix";
import { describe, expect, it } from "vitest";
import { evaluateStudies, flipComparators } from "./evaluate";
import { allMetrics } from "./registry";
import reference from "./test/calibration.json" with { type: "json" };

const { horizon } = reference;
const settings = { resampling: "external", horizons: [horizon, 50], goodOutcomeYears: 3 };

function toCohort({ scores, years, events }, { isBinary, isFavorable }) {
  return {
    scores: Float64Array.from(scores),
    years: Float64Array.from(years, (time) => (isBinary ? NaN : time)),
    events: Float64Array.from(events),
    isFavorable,
  };
}

/** The test cohort under the methods "model" and "other", which share one calibration. */
function createStudies(coding = {}, trainingCoding = coding) {
  const calibration = fitCalibration(
    reference.training.map((cohort) => toCohort(cohort, trainingCoding)),
    { isStandardized: false, horizons: settings.horizons },
  );
  const test = toCohort(reference.test, coding);
  const samples = Array.from(test.scores, (_, index) => `s${index}`);
  const scores = { model: test.scores, other: Float64Array.from(reference.otherScores) };
  return Object.entries(scores).map(([method, risk]) => ({
    method,
    study: "test",
    prediction: {
      samples,
      risk,
      absoluteRisk: computeAbsoluteRisk(calibration, risk),
      coverage: 1,
      geneCount: 1,
    },
    clinical: { ...test, samples, covariates: [], subgroups: [] },
  }));
}

function evaluate(studies) {
  const index = new MetricIndex(evaluateStudies(studies, allMetrics, settings));
  const getValue = (metric, key) =>
    index.getValue({ method: "model", resampling: "external", study: "test", metric, ...key });
  return { index, getValue };
}

const closeToAll = (values) => values.map((value) => expect.closeTo(value, 6));
const closeToEstimate = ({ value, standardError }) => ({
  value: expect.closeTo(value, 6),
  standardError: expect.closeTo(standardError, 6),
});

describe("a survival outcome", () => {
  const studies = createStudies();
  const { index, getValue } = evaluate(studies);
  const expected = reference.survival;

  it("has the survival probabilities of R's survfit", () => {
    expect([...studies[0].prediction.absoluteRisk.survival_4y]).toEqual(
      closeToAll(expected.probabilities),
    );
  });

  it.each([
    "calibration_slope",
    "observed_expected",
    "brier_score",
    "scaled_brier_score",
    "uno_concordance",
  ])("has R's %s", (metric) => {
    const horizonYears = metric === "calibration_slope" ? undefined : horizon;
    expect(getValue(metric, { horizonYears }).estimate.standardError).toBeCloseTo(
      expected[metric].standardError,
      6,
    );
    expect(getValue(metric, { horizonYears, study: POOLED_STUDY }).value).toBeCloseTo(
      expected[metric].value,
      6,
    );
  });

  it.each(Object.entries(expected.differences))(
    "has R's paired difference in %s",
    (metric, estimate) => {
      const row = getValue(metric, { horizonYears: horizon, referenceMethod: "other" });
      expect(row.estimate).toMatchObject(closeToEstimate(estimate));
      expect(row.reference.value).toBe(
        getValue(metric, { horizonYears: horizon, method: "other" }).value,
      );
    },
  );

  it("has no Brier score or calibration curve beyond the follow-up", () => {
    expect(getValue("brier_score", { horizonYears: 50 })).toBeUndefined();
    expect(new Set(index.calibrationCurves.map(({ horizonYears }) => horizonYears))).toEqual(
      new Set([horizon]),
    );
  });

  it("has a calibration curve from the lower to the upper half of the predictions", () => {
    const [low, high] = index.calibrationCurves[0].points;
    const predicted = expected.probabilities.map((survival) => 1 - survival);
    expect(computeMean([low.predicted, high.predicted])).toBeCloseTo(computeMean(predicted), 1);
    expect(low.predicted).toBeLessThan(high.predicted);
    expect([low.lower, low.observed, high.observed, high.upper]).toEqual(
      [high.observed, high.upper, low.observed, low.lower].toSorted((a, b) => a - b),
    );
  });

  it("gives a sign-flipped comparator no probabilities", () => {
    const { prediction } = studies[0];
    const risk = prediction.risk.map((value) => -value);
    const comparator = { ...studies[0], isComparator: true, prediction: { ...prediction, risk } };
    expect(flipComparators([comparator], settings)[0].prediction.absoluteRisk).toBeUndefined();
  });
});

describe("a binary outcome", () => {
  const expected = reference.binary;

  it.each([false, true])(
    "has the probabilities and metrics of R's glm, favourable: %s",
    (isFavorable) => {
      const studies = createStudies({ isBinary: true, isFavorable });
      const { getValue } = evaluate(studies);
      const toUserCoding = (values) => values.map((value) => (isFavorable ? 1 - value : value));
      const probabilities = toUserCoding(expected.probabilities);
      expect([...studies[0].prediction.absoluteRisk.probability]).toEqual(
        closeToAll(probabilities),
      );
      for (const metric of ["calibration_slope", "brier_score"])
        expect(getValue(metric)).toMatchObject(closeToEstimate(expected[metric]));
      expect(getValue("observed_expected").value).toBeCloseTo(
        computeMean(toUserCoding(reference.test.events)) / computeMean(probabilities),
      );
    },
  );

  it("has no calibration metrics under a survival model", () => {
    const { index, getValue } = evaluate(createStudies({ isBinary: true }, {}));
    expect([getValue("calibration_slope"), getValue("brier_score")]).toEqual([
      undefined,
      undefined,
    ]);
    expect(index.calibrationCurves).toEqual([]);
  });
});
