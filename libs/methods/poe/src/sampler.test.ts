import { PoeKernel } from "@metafactor/kernels";
import { afterEach, describe, expect, it, vi } from "vitest";
import { findFailures, runJointDistributionTest } from "../../../../tools/test/joint-distribution";
import { poeModelWithJumps, smallPoeModel } from "./test/prior";

const { drawEffects, drawGenes, runWithRollback } = PoeKernel.prototype;
const moves = { drawEffects, drawGenes, tentatively: runWithRollback };
afterEach(() => Object.assign(PoeKernel.prototype, moves));

/** One move can mask another's error, so each is also tested with the others disabled. */
function enableOnlyMoves(enabled) {
  for (const name of Object.keys(moves)) PoeKernel.prototype[name] = enabled[name] ?? (() => false);
}

const findFailedStatistics = (model = smallPoeModel) =>
  findFailures(runJointDistributionTest(model, { replicates: 600, steps: 4 }));

/** Only the gene moves change σ, so without them its test statistic is 0 / 0. */
const UNCHANGED_STATISTIC = ["logSpread", NaN];

describe("the POE sampler", () => {
  it.each([
    ["all its moves", moves, []],
    ["the sample effects' move", { drawEffects }, [UNCHANGED_STATISTIC]],
    ["the genes' moves", { drawGenes }, []],
    ["the joint move", { tentatively: runWithRollback }, [UNCHANGED_STATISTIC]],
  ])("preserves the joint distribution of parameters and data under %s", (_, enabled, expected) => {
    enableOnlyMoves(enabled);
    expect(findFailedStatistics()).toEqual(expected);
  });

  it("preserves it under limit jumps, and would not if they omitted the proposal density", () => {
    enableOnlyMoves({ drawGenes });
    expect(findFailedStatistics(poeModelWithJumps)).toEqual([]);
    enableOnlyMoves({});
    expect(findFailedStatistics(poeModelWithJumps)).toEqual([]);
    const { proposePerGene } = PoeKernel.prototype;
    vi.spyOn(PoeKernel.prototype, "proposePerGene").mockImplementation(
      function (prior, thresholds, propose) {
        const uncorrected = thresholds.map((threshold) => (threshold < Infinity ? -1 : threshold));
        proposePerGene.call(this, prior, uncorrected, propose);
      },
    );
    expect(findFailedStatistics(poeModelWithJumps)).not.toEqual([]);
    vi.restoreAllMocks();
  });

  it("would fail that test if limits did not shift with the sample effects", () => {
    enableOnlyMoves({
      drawEffects(...args) {
        const limits = [0, 1].map((side) => this.read("limit", side));
        drawEffects.apply(this, args);
        limits.forEach((row, side) => this.write("limit", side, row));
      },
    });
    expect(findFailedStatistics().map(([name]) => name)).toContain("outside 0");
  });

  it("would fail that test if known normal samples were treated as unlabeled", () => {
    const sampler = (arena, random, problem, state) =>
      smallPoeModel.sampler(
        arena,
        random,
        { ...problem, cells: { ...problem.cells, free: 9 } },
        state,
      );
    expect(findFailedStatistics({ ...smallPoeModel, sampler })).not.toEqual([]);
  });
});
