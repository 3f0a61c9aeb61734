import { describe, expect, it } from "vitest";
import { findFailures, runJointDistributionTest } from "../../../../tools/test/joint-distribution";
import { createSmallRegression } from "./test/prior";

const testOptions = { replicates: 1500, steps: 4 };

describe.each(["cauchy", "normal"])("the regression sampler with a %s slab", (slab) => {
  const smallRegression = createSmallRegression(slab);

  it("preserves the joint distribution of parameters and data", () => {
    expect(findFailures(runJointDistributionTest(smallRegression, testOptions))).toEqual([]);
  });

  it.each([
    [
      "ignores the degree of freedom lost to centering",
      ({ samples }) => ({ samples: samples + 1 }),
    ],
    [
      "halves the slab's prior scale",
      ({ prior }) => ({ prior: { ...prior, slabVariance: [3, 1] } }),
    ],
    [
      "uses the other slab",
      ({ prior }) => ({ prior: { ...prior, slab: slab === "cauchy" ? "normal" : "cauchy" } }),
    ],
  ])("would fail that test if it %s", (_, injectFault) => {
    const sampler = (arena, random, problem, state) =>
      smallRegression.sampler(arena, random, { ...problem, ...injectFault(problem) }, state);
    expect(
      findFailures(runJointDistributionTest({ ...smallRegression, sampler }, testOptions)),
    ).not.toEqual([]);
  });
});
