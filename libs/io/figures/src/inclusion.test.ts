import { expect, it } from "vitest";
import { drawInclusionBars, drawPairwiseTiles } from "./inclusion";
import { testCanvas, getTextContents } from "./test/canvas";

it("draws bars in proportion, with each direction in signs as well as colour", () => {
  const figure = drawInclusionBars(
    [
      { name: "node", inclusionProbability: 0.8, coefficient: 0.3 },
      { name: "F2", inclusionProbability: 0.2, coefficient: -0.1 },
    ],
    testCanvas,
  );
  const [long, short] = [...figure.querySelectorAll("rect")].map((bar) =>
    Number(bar.getAttribute("width")),
  );
  expect(long / short).toBeCloseTo(4);
  expect(getTextContents(figure)).toEqual(expect.arrayContaining(["0.80 +", "0.20 −"]));
});

it("shows each pair once", () => {
  const names = ["a", "b"];
  const figure = drawPairwiseTiles(
    { rowIds: names, columnIds: names, values: [0.9, 0.25, 0.25, 0.3] },
    testCanvas,
  );
  expect(getTextContents(figure, '[aria-label="text"] text')).toEqual(["0.90", "0.25", "0.30"]);
});
