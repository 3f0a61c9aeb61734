import { expect, it } from "vitest";
import { computeTimeTicks } from "../survival-steps";
import { toCurveColumns, toSurvivalSteps } from "./curves";

const createCurve = (patients) =>
  Array.from({ length: patients }, (_, index) => ({
    years: (index + 1) / 250,
    atRisk: patients - index,
    events: index % 2,
    censored: 1 - (index % 2),
    survival: 1 - Math.ceil(index / 2) / patients,
  }));

it("does not downsample a short curve", () => {
  expect(toSurvivalSteps(toCurveColumns(createCurve(100), 12))).toEqual(createCurve(100));
});

it("downsamples a long curve, with the same totals and the same numbers at every tick", () => {
  const original = createCurve(3000);
  const short = toSurvivalSteps(toCurveColumns(original, 12));
  expect(short.length).toBeLessThanOrEqual(160);
  const summarizeSteps = (steps) => [
    steps.reduce((total, { events }) => total + events, 0),
    steps.at(-1).years,
    computeTimeTicks(12).map((time) => [
      steps.find(({ years }) => years >= time).atRisk,
      steps.findLast(({ years }) => years <= time)?.survival,
    ]),
  ];
  expect(summarizeSteps(short)).toEqual(summarizeSteps(original));
});
