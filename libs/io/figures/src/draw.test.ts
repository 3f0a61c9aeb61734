import * as Plot from "@observablehq/plot";
import { expect, it } from "vitest";
import { drawPlot, truncateMiddle } from "./draw";
import { testCanvas } from "./test/canvas";

it("is one image to a screen reader", () => {
  const figure = drawPlot("Two dots", { ...testCanvas, marks: [Plot.dotX([1, 2])] });
  expect(figure.getAttribute("aria-label")).toBe("Two dots");
  expect(figure.querySelectorAll("[aria-hidden] circle")).toHaveLength(2);
  expect(figure.querySelectorAll("[aria-label]:not([aria-hidden])")).toHaveLength(0);
});

it("elides the middle of a name only if it is too wide", () => {
  expect(truncateMiddle("hypoxia_late", 100)).toBe("hypoxia_late");
  expect(truncateMiddle(`first${"_middle".repeat(50)}_24h`, 100)).toMatch(
    /^first.{0,6}….{0,6}_24h$/,
  );
});

it("never splits a character", () => {
  expect(truncateMiddle("𝛽".repeat(40), 60)).toMatch(/^𝛽+…𝛽+$/u);
});
