import * as Plot from "@observablehq/plot";
import { type Canvas, drawPlot, FULL_WIDTH, GRAY, truncateMiddle, estimateTextWidth } from "./draw";
import { createRasterMark, createColorScaleLegend } from "./raster";

export interface HeatMapData {
  /** Genes from top to bottom, each with a value for every sample. */
  rows: ArrayLike<number>[];
  /** Consecutive blocks of columns. In each, the `good` samples precede the `poor` ones. */
  studies: { name: string; good: number; poor: number }[];
  /** Consecutive blocks of `count` rows. */
  bands: { name: string; count: number }[];
  /** The title of the colour legend. The colour scale saturates at ±`limit`. */
  key: string;
  limit: number;
}

const LIGHT_GREY = "#c4c4c4";
const SIDE_MARGINS = { marginLeft: 66, marginRight: 6 };

/** A signature's genes across the pooled samples (Shen et al., fig. 5). */
export function drawHeatMap(
  { rows, studies, bands, key, limit }: HeatMapData,
  { document, width = FULL_WIDTH }: Canvas,
): Element {
  const samples = rows[0].length;
  const blocks = addOffsets(studies, ({ good, poor }) => good + poor);
  const strips = addOffsets(bands, ({ count }) => count).filter(({ count }) => count > 0);
  const perSample = (width - SIDE_MARGINS.marginLeft - SIDE_MARGINS.marginRight) / samples;
  // The labels are rotated if any study's name is wider than its block of columns.
  const isRotated = blocks.some(
    ({ name, start, end }) => estimateTextWidth(name) > (end - start) * perSample,
  );
  const marginBottom = isRotated ? 78 : 34;
  const strip = { y: rows.length, dy: 7, strokeWidth: 8, strokeLinecap: "butt" };
  return drawPlot("Heat map of the signature's genes", {
    document,
    width,
    height: 26 + marginBottom + Math.max(110, Math.min(260, 5 * rows.length)),
    ...SIDE_MARGINS,
    marginTop: 26,
    marginBottom,
    x: { domain: [0, samples], axis: null },
    y: { domain: [rows.length, 0], axis: null },
    marks: [
      createRasterMark(document, rows, limit),
      blocks.map(({ name, start, good, end }) => [
        Plot.ruleY([0], { ...strip, x1: start, x2: start + good, stroke: LIGHT_GREY }),
        Plot.ruleY([0], { ...strip, x1: start + good, x2: end, stroke: "black" }),
        Plot.ruleX([start + good], { stroke: GRAY, strokeWidth: 0.6, strokeDasharray: "2 2" }),
        Plot.ruleX([start, end]),
        Plot.text([isRotated ? truncateMiddle(name, 84) : name], {
          x: (start + end) / 2,
          y: rows.length,
          dy: 22,
          ...(isRotated && { rotate: -40, textAnchor: "end" }),
        }),
      ]),
      strips.map(({ name, start, end }) => [
        Plot.ruleY([start, end]),
        Plot.text([name], { x: 0, y: (start + end) / 2, textAnchor: "end", dx: -5 }),
      ]),
      Plot.text(["outcome"], {
        x: 0,
        y: rows.length,
        textAnchor: "end",
        dx: -5,
        dy: 8,
        fill: GRAY,
      }),
      createColorScaleLegend(document, key, limit),
    ],
  });
}

function addOffsets<T>(items: T[], getLength: (item: T) => number) {
  let end = 0;
  return items.map((item) => ({ ...item, start: end, end: (end += getLength(item)) }));
}
