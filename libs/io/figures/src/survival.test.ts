import { expect, it } from "vitest";
import { drawKaplanMeierCurves, drawSurvivalCurves } from "./survival";
import { testCanvas, getTextContents } from "./test/canvas";

const createStep = (years, atRisk, events, censored, survival) => ({
  years,
  atRisk,
  events,
  censored,
  survival,
});
const low = [
  createStep(1, 4, 1, 0, 0.75),
  createStep(2.5, 3, 0, 1, 0.75),
  createStep(5, 2, 1, 1, 0.375),
];
const high = [createStep(0.5, 2, 1, 0, 0.5), createStep(2, 1, 1, 0, 0)];
const groups = [
  { name: "Low", steps: low },
  { name: "High", steps: high },
];
const figure = drawKaplanMeierCurves({ groups }, testCanvas);

it.each([
  ["relapse-free survival", "Relapse-free survival"],
  ["DMFS", "DMFS"],
  ["local relapse", "Survival probability"],
  ['time to the event in column "survival"', "Survival probability"],
  [undefined, "Survival probability"],
])("labels the y axis of the endpoint %s", (endpoint, expected) => {
  const curves = drawKaplanMeierCurves({ groups, endpoint }, testCanvas);
  expect(getTextContents(curves, '[aria-label="y-axis label"] text')).toEqual([expected]);
});

it("counts the patients at risk just before each tick", () => {
  expect(getTextContents(figure, '[aria-label="x-axis tick label"] text').join(" ")).toBe(
    "0 1 2 3 4 5",
  );
  expect(getTextContents(figure, '[aria-description="At risk"] text').join(" ")).toBe(
    "4 4 3 2 2 2 2 1 1 0 0 0",
  );
});

it("marks each censored time", () => {
  const paths = [...figure.querySelectorAll('[aria-description="Censored"] path')];
  const getOutlines = paths.map((path) => path.getAttribute("d")).join("");
  // The frame runs from 60 to 348 pixels, for five years.
  expect(getOutlines.match(/(?<=M)[\d.]+/g)).toEqual(["204", "348"]);
});

it("writes ten years in full", () => {
  const long = drawSurvivalCurves(
    { years: [0, 10], curves: [{ name: "all", survival: [1, 0.5] }] },
    testCanvas,
  );
  expect(getTextContents(long, '[aria-label="x-axis tick label"] text').at(-1)).toBe("10");
});

it("finds round ticks for a follow-up of weeks", () => {
  const short = drawSurvivalCurves(
    { years: [0, 0.3], curves: [{ name: "all", survival: [1, 0.5] }] },
    testCanvas,
  );
  expect(getTextContents(short, '[aria-label="x-axis tick label"] text').join(" ")).toBe(
    "0 0.05 0.1 0.15 0.2 0.25 0.3",
  );
});

it("writes ten years as 10", () => {
  const decade = drawSurvivalCurves(
    { years: [0, 10], curves: [{ name: "all", survival: [1, 0.5] }] },
    testCanvas,
  );
  expect(getTextContents(decade, '[aria-label="x-axis tick label"] text').join(" ")).toBe(
    "0 2 4 6 8 10",
  );
});
