import { computeCorrelation, createRange } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { expect, it } from "vitest";
import { computeConsensusScores } from "./agreement";
import { drawNormals } from "./test/simulated";

it("keeps the anchor's factor and those that three quarters of the fits found, whatever their sign", () => {
  const random = new RandomGenerator("agreement");
  const [anchor, inAllFits, inThreeFits, inTwoFits] = createRange(4).map(() =>
    drawNormals(random, 200),
  );
  const addNoise = (scores, sign = 1) => scores.map((x) => sign * x + 0.2 * random.drawNormal());
  const consensus = computeConsensusScores(
    [
      [addNoise(anchor), addNoise(inThreeFits), addNoise(inAllFits)],
      [addNoise(anchor), addNoise(inAllFits, -1), addNoise(inThreeFits)],
      [addNoise(anchor), addNoise(inTwoFits), addNoise(inAllFits), addNoise(inThreeFits)],
      [addNoise(anchor), addNoise(inAllFits, -1), addNoise(inTwoFits)],
    ],
    1,
  );
  expect(consensus).toHaveLength(3);
  [anchor, inAllFits, inThreeFits].forEach((scores, index) => {
    expect(Math.abs(computeCorrelation(scores, consensus[index]))).toBeGreaterThan(0.98);
  });
});
