import { describe, expect, it } from "vitest";
import { computeAdjustedOddsRatio, compareGroups, poolPatients } from "./compare-groups";
import { compareStrata } from "./strata";
import { computeMaxAbsDifference, reference, referenceCohorts } from "./test/cohorts";

const patients = poolPatients(referenceCohorts);
const expected = reference.groups;
const high = Float64Array.from(expected.high);
const expectRatio = (actual, expectedRatio) => {
  for (const key of Object.keys(expectedRatio))
    expect(actual[key] / expectedRatio[key], key).toBeCloseTo(1, 5);
};

describe("as in R", () => {
  it("matches the risk groups' odds ratio, log-rank test and curves", () => {
    const { oddsRatio, survival } = compareGroups(high, patients);
    expectRatio(oddsRatio, expected.oddsRatio);
    expect(survival.logRank.chiSquare).toBeCloseTo(expected.logRank, 9);
    expect(
      computeMaxAbsDifference(
        survival.high.steps.map(({ survival }) => survival),
        expected.highCurve,
      ),
    ).toBeLessThan(1e-12);
  });

  it("matches the comparisons within a variable's levels, and adjusted for it", () => {
    const labels = [1, 2, 3].map((study) =>
      reference.node.filter((_, i) => reference.study[i] === study).map(String),
    );
    const {
      levels,
      adjusted,
      own: variableComparison,
    } = compareStrata({ name: "node", labels }, { poe: high, heldOut: high }, patients);
    expect(levels[1].groups.poe.survival.logRank.chiSquare).toBeCloseTo(
      expected.nodePositiveLogRank,
      9,
    );
    expectRatio(adjusted.poe, expected.adjusted);
    expectRatio(variableComparison.adjusted, expected.nodeAdjusted);
  });
});

it("has no adjusted ratio if the groups separate the outcomes, or are the strata", () => {
  expect(computeAdjustedOddsRatio([1, 1, 0, 0, 0], [1, 1, 0, 0, 1], [0, 0, 0, 0, 0])).toBeNull();
  expect(computeAdjustedOddsRatio([1, 1, 0, 0], [1, 0, 1, 0], [1, 1, 0, 0])).toBeNull();
  expect(computeAdjustedOddsRatio([1, 0], [1, 1], [0, 0])).toBeNull();
});
