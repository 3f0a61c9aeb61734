import * as Plot from "@observablehq/plot";
import { AXIS_OPTIONS, type Canvas, drawPlot, HALF_WIDTH, PALETTE } from "./draw";

interface SizeCurve {
  points: { size: number; value: number; lower?: number; upper?: number }[];
  selectedSize: number;
  /** The value of the model that uses all genes. */
  reference?: number;
  label: string;
}

/** A performance metric against the number of genes, with a confidence band. */
export function drawSizeCurve(
  { points, selectedSize, reference, label }: SizeCurve,
  { document, width = HALF_WIDTH }: Canvas,
): Element {
  const [color] = PALETTE;
  const position = { x: "size", y: "value" };
  return drawPlot(`${label} by the number of genes`, {
    document,
    width,
    height: 260,
    marginLeft: 60,
    marginRight: 16,
    marginBottom: 38,
    x: {
      ...AXIS_OPTIONS,
      type: "log",
      label: "Genes in the panel",
      ticks: points.map(({ size }) => size),
      tickFormat: String,
    },
    y: { ...AXIS_OPTIONS, nice: true, ticks: 5, grid: true, label, labelOffset: 48 },
    marks: [
      Plot.areaY(points, { x: "size", y1: "lower", y2: "upper", fill: color, fillOpacity: 0.15 }),
      Plot.ruleY([0.5], { strokeOpacity: 0.4 }),
      Plot.ruleY(reference === undefined ? [] : [reference], { strokeDasharray: "4 3" }),
      Plot.line(points, { ...position, stroke: color }),
      Plot.dot(points, {
        ...position,
        fill: color,
        r: ({ size }: { size: number }) => (size === selectedSize ? 5 : 2.5),
      }),
    ],
    r: { type: "identity" },
  });
}
