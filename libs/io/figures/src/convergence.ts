import * as Plot from "@observablehq/plot";
import { AXIS_OPTIONS, BLUE, type Canvas, drawPlot, HALF_WIDTH, PALETTE, VERMILION } from "./draw";

const LAYOUT = { height: 190, marginLeft: 52, marginRight: 18, marginTop: 20, marginBottom: 38 };
const BINS_UNDER_LIMIT = 10;
const BINS = 30;

/** Draws a histogram of `rHat`, with a line at `limit`. The first and last bins are open-ended. */
export function drawRHatHistogram(
  { rHat, limit }: { rHat: readonly number[]; limit: number },
  { document, width = HALF_WIDTH }: Canvas,
): Element {
  const step = (limit - 1) / BINS_UNDER_LIMIT;
  const getBinEdge = (bin: number) => 1 + bin * step;
  const counts = new Array<number>(BINS + 1).fill(0);
  for (const value of rHat) {
    const bin = BINS_UNDER_LIMIT + Math.floor((value - limit) / step);
    counts[Math.min(BINS, Math.max(0, bin))]++;
  }
  const bars = counts.map((count, bin) => ({ count, bin })).filter(({ count }) => count > 0);
  type Bar = (typeof bars)[number];
  return drawPlot("Distribution of R-hat", {
    document,
    width,
    ...LAYOUT,
    x: {
      ...AXIS_OPTIONS,
      domain: [1, getBinEdge(BINS + 1)],
      ticks: [0, 10, 20, BINS].map(getBinEdge),
      tickFormat: (value: number) => `${value === getBinEdge(BINS) ? "≥ " : ""}${value.toFixed(2)}`,
      label: "R-hat",
    },
    // On a square-root scale, a few unconverged quantities stay visible beside hundreds of converged ones.
    y: {
      ...AXIS_OPTIONS,
      type: "sqrt",
      zero: true,
      ticks: Math.min(3, Math.max(...counts)),
      tickFormat: "d",
      grid: true,
      label: "Quantities",
    },
    marks: [
      Plot.rectY(bars, {
        x1: ({ bin }: Bar) => getBinEdge(bin),
        x2: ({ bin }: Bar) => getBinEdge(bin + 1),
        y: "count",
        fill: ({ bin }: Bar) => (bin < BINS_UNDER_LIMIT ? BLUE : VERMILION),
        insetRight: 1,
      }),
      Plot.ruleY([0]),
      Plot.ruleX([limit], { strokeDasharray: "4 3" }),
      Plot.text([limit], { x: Plot.identity, text: () => "limit", frameAnchor: "top", dy: -14 }),
    ],
  });
}

/** Draws a trace plot of one quantity, with a line for each of `chains`. */
export function drawTraceLines(
  chains: readonly (readonly number[])[],
  { document, width = HALF_WIDTH }: Canvas,
): Element {
  return drawPlot("Trace of each chain", {
    document,
    width,
    ...LAYOUT,
    marginLeft: 66,
    x: { ...AXIS_OPTIONS, ticks: 5, label: "Thinned draw" },
    y: {
      ...AXIS_OPTIONS,
      ticks: 5,
      tickFormat: (value: number) => String(value),
      nice: true,
      grid: true,
      label: "Value",
    },
    marks: chains.map((draws, chain) =>
      Plot.lineY(draws, {
        stroke: PALETTE[chain % PALETTE.length],
        strokeWidth: 0.8,
        strokeOpacity: 0.8,
      }),
    ),
  });
}
