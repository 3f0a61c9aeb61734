import { expect, it } from "vitest";
import { drawScoresByGroup } from "./scores-by-group";
import { testCanvas, getTextContents } from "./test/canvas";

const groups = ["10", "2", "10", "__proto__"];
const createFigures = (scores) => drawScoresByGroup({ scores, groups, label: "Score" }, testCanvas);

it("keeps the groups in their order, and draws each sample that has a score", () => {
  const [figure] = createFigures([{ name: "dose", values: [1, -1, NaN, 0] }]);
  expect(getTextContents(figure, '[aria-label="y-axis tick label"] text')).toEqual([
    "10",
    "2",
    "__proto__",
  ]);
  expect(figure.querySelectorAll("circle")).toHaveLength(3);
});

it("wraps many panels into rows", () => {
  const scores = Array.from({ length: 50 }, (_, index) => ({
    name: `F${index}`,
    values: [1, 2, 3, 4],
  }));
  const figures = createFigures(scores);
  expect(figures).toHaveLength(13);
  expect(
    figures.flatMap((figure) => getTextContents(figure, '[aria-label="fx-axis tick label"] text')),
  ).toEqual(scores.map(({ name }) => name));
});
