import { createMatrixFromRows, createRange } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { createPoeProblem } from "./problem";
import { summarizePoe } from "./summary";

it("orders the averages as x − α is ordered, and gives ties one value", () => {
  const expression = createMatrixFromRows(["g"], [..."abcde"], [[0, 1, 1, 2, 3]]);
  const problem = createPoeProblem(expression, [], "1");
  const zero = new Float64Array(1);
  const names = [
    "mean",
    "logSpread",
    "overLogOdds",
    "underLogOdds",
    "overLogHeight",
    "underLogHeight",
  ];
  const averages = [-0.5, 0.25, 0, 1.0001, 0.75];
  const { poe } = summarizePoe(problem, {
    ...Object.fromEntries(names.map((name) => [name, zero])),
    effects: Float64Array.of(-9, 0, 0, 0, 0),
    poe: Float64Array.from(createRange(20), (index) => averages[index >> 2]),
  });
  expect([...poe.values]).toEqual([1, -0.5, -0.5, 0.25, 0.75]);
});
