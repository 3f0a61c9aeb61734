import { expect, it } from "vitest";
import { describeComparators } from "./conclusions";

const createComparison = (name, value, pValue) => ({ name, difference: { value }, pValue });
const createGain = (value, pValue) => ({ logHazardRatio: { value }, pValue });
const formatResult = (result) =>
  describeComparators({ cohorts: [{ baselines: [], ...result }], randomSignatures: 1000 }).join(
    " ",
  );

it("reports a difference from a comparator only if it is significant", () => {
  const baselines = [
    createComparison("A", 0.1, 0.01),
    createComparison("B", -0.1, 0.01),
    createComparison("C", 0.1, 0.2),
  ];
  expect(formatResult({ baselines, random: { pValue: 0.06 } })).toBe(
    "It did worse than B alone. It did better than A alone. It was not shown to do better than C alone or random signatures.",
  );
  expect(formatResult({})).toBe("");
});

it("reports no added value if the adjusted hazard ratio is below 1", () => {
  expect(formatResult({ gain: createGain(0.5, 0.01) })).toMatch(/^It added/);
  expect(formatResult({ gain: createGain(-0.5, 0.01) })).toMatch(
    /^After adjustment.*worse than chance/,
  );
  expect(formatResult({ gain: createGain(-0.5, 0.2) })).toMatch(/^It was not shown/);
});
