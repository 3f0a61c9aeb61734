import { expect, it } from "vitest";
import { defineTerms } from "./terms";

function getLevels(values) {
  const samples = values.map((_, index) => `s${index}`);
  const covariates = { samples, columns: [{ name: "smoker", values }] };
  return defineTerms([{ samples, covariates }]).map(({ level }) => level);
}

it("keeps a frequent third answer beside yes and no as a level", () => {
  const answers = [...Array(20).fill(0), ...Array(10).fill(1)];
  expect(getLevels([...answers, ...Array(5).fill("former")])).toEqual(["1", "former"]);
  expect(getLevels([...answers, ...Array(4).fill("former")])).toEqual([undefined]);
  expect(getLevels([...answers, 2, ...Array(5).fill("refused")])).toEqual([undefined]);
});
