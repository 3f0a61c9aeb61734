import { afterEach, describe, expect, it, vi } from "vitest";
import { findFailures, runJointDistributionTest } from "../../../../tools/test/joint-distribution";
import { DirichletScores } from "./dirichlet";
import { createSmallFactorModel } from "./test/prior";
import { JointMoves } from "./joint-moves";

const findFailedStatistics = (gaussian) =>
  findFailures(
    runJointDistributionTest(createSmallFactorModel(gaussian), { replicates: 1200, steps: 3 }),
  );

afterEach(() => vi.restoreAllMocks());

/** Injects a fault: calls `mutate` on the instance after each call of `method`. */
function injectFault({ prototype }, method, mutate) {
  const original = prototype[method];
  vi.spyOn(prototype, method).mockImplementation(function () {
    original.call(this);
    mutate(this);
  });
}

describe("the factor sampler", () => {
  it("preserves the joint distribution of parameters and data, with Gaussian scores", () => {
    expect(findFailedStatistics(true)).toEqual([]);
  });

  it("preserves the joint distribution with Dirichlet process scores", () => {
    expect(findFailedStatistics(false)).toEqual([]);
  });

  it("would fail if the scale move's Jacobian counted one dimension too many", () => {
    injectFault(JointMoves, "refresh", (transforms) => transforms.degreesOfFreedom++);
    expect(findFailedStatistics(true)).not.toEqual([]);
  });

  it("would fail if the Dirichlet process's mass were drawn a quarter too large", () => {
    injectFault(DirichletScores, "drawMass", (process) => (process.mass *= 1.25));
    expect(findFailedStatistics(false)).not.toEqual([]);
  });
});
