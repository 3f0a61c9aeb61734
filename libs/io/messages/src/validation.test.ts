import { expect, it } from "vitest";
import { describeValidation } from "./validation";

const createEstimate = (value) => ({ value, standardError: 0.02 });
const createComparison = (value, pValue) => ({
  concordance: createEstimate(0.6 - value),
  difference: createEstimate(value),
  pValue,
});
const createRandom = (pValue, higherCount) => ({
  observed: 0.6,
  median: 0.62,
  pValue,
  higherCount,
});
const createGain = (logHazardRatio, pValue, standalone) => ({
  logHazardRatio: createEstimate(logHazardRatio),
  difference: createEstimate(0.01),
  pValue,
  standalone,
});
const COHORT = { study: "a", events: 50, concordance: createEstimate(0.6), baselines: [] };

function getSentences(overrides, appraisal = {}, studies = []) {
  const cohorts = [{ ...COHORT, ...overrides }];
  const defaults = { cohorts, pooled: null, horizonYears: 20, randomSignatures: 1000 };
  return describeValidation({ ...defaults, ...appraisal }, studies);
}

it("quotes C at the horizon only if a patient was followed that long", () => {
  const concordance = { value: 0.6, standardError: 0.05 };
  const getSentence = (areaUnderCurve) =>
    getSentences({ concordance, horizon: { events: 9, concordance, areaUnderCurve } })[1];
  expect(getSentence(0.6)).toContain("up to 20 years");
  expect(getSentence(null)).toBe(
    "C is 0.60 (95% CI 0.50 to 0.70); no patient was followed for 20 years.",
  );
});

it.each([
  [{ random: createRandom(0.9, 900) }, "Yes."],
  [{ concordance: createEstimate(0.52) }, "That is not shown."],
  [{ concordance: createEstimate(0.4) }, "No: it is worse than chance."],
  [{ concordance: createEstimate(0.4), events: 2 }, "That is not shown: 2 events are too few."],
  [
    { random: createRandom(0.992, 992) },
    "It is worse than 99% of random signatures, although better than chance.",
  ],
  [
    {
      concordance: createEstimate(0.52),
      baselines: [{ name: "AURKA", ...createComparison(-0.1, 0.01) }],
    },
    "It is worse than AURKA alone, and not shown to be better than chance.",
  ],
  [
    { gain: createGain(0.1, 0.5, createComparison(-0.1, 0.01)) },
    "It is worse than the within-cohort clinical model, although better than chance.",
  ],
  [
    { gain: createGain(-0.5, 0.01) },
    "It is worse than chance after adjustment for the clinical covariates, although better than chance.",
  ],
])("starts with the conclusion (%#)", (overrides, expected) => {
  expect(getSentences(overrides)[0]).toBe(`Does it predict outcomes? ${expected}`);
});

it("says that a model is worse than random signatures, also in a run without higherCount", () => {
  for (const higherCount of [992, undefined]) {
    expect(getSentences({ random: createRandom(0.992, higherCount) }).at(-1)).toBe(
      "It is worse than 99% of random signatures of its size: C 0.60 against their median of 0.62 in 1,000 draws.",
    );
  }
});

it("does not call a model worse than the random signatures that it ties with", () => {
  expect(getSentences({ random: createRandom(1, 300) }).join(" ")).not.toContain("worse");
});

it("names each endpoint, each cohort below chance and each with few events", () => {
  const cohorts = [
    COHORT,
    { ...COHORT, study: "b", concordance: createEstimate(0.4) },
    { ...COHORT, study: "c", events: 1 },
  ];
  const studies = [
    { name: "a", endpoint: "overall survival" },
    { name: "b", endpoint: "relapse-free survival" },
    { name: "c", endpoint: "overall survival" },
  ];
  expect(getSentences({}, { cohorts, pooled: COHORT }, studies).slice(2)).toEqual([
    "The endpoints differ: overall survival (a and c); relapse-free survival (b).",
    "It is worse than chance in b (C = 0.40).",
    "Events are too few for a precise result in c (1 event).",
  ]);
});

it("doubles the null variance of held-out studies", () => {
  const pooled = { ...COHORT, concordance: { value: 0.535, standardError: 0.015 } };
  const getConclusion = (test) => getSentences({}, { test, cohorts: [COHORT, COHORT], pooled })[0];
  expect(getConclusion("external")).toMatch(/Yes\.$/);
  expect(getConclusion("held-out")).toMatch(/That is not shown\.$/);
});
