import { expect, it } from "vitest";
import { drawRHatHistogram, drawTraceLines } from "./convergence";
import { BLUE, VERMILION } from "./draw";
import { testCanvas, getTextContents } from "./test/canvas";

it("counts an R-hat equal to the limit as unconverged, and keeps extreme values on the axis", () => {
  const figure = drawRHatHistogram({ rHat: [0.99, 1.0499, 1.05, 100], limit: 1.05 }, testCanvas);
  const bars = [...figure.querySelectorAll("rect")];
  expect(bars.map((bar) => bar.getAttribute("fill"))).toEqual([BLUE, BLUE, VERMILION, VERMILION]);
  expect(Number(bars[3].getAttribute("x"))).toBeLessThan(Number(figure.getAttribute("width")));
});

it("draws a line for each chain, even a constant one", () => {
  const figure = drawTraceLines(
    [
      [1, 1],
      [1, 1],
      [1, 1],
    ],
    testCanvas,
  );
  expect(figure.querySelectorAll('[aria-label="line"] path')).toHaveLength(3);
  expect(figure.outerHTML).not.toContain("NaN");
});

it("labels a trace with plain numbers", () => {
  const labels = getTextContents(
    drawTraceLines([[0, 100]], testCanvas),
    '[aria-label="y-axis tick label"] text',
  );
  expect(labels.join(" ")).toBe("0 20 40 60 80 100");
});
