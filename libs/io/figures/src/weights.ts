import * as Plot from "@observablehq/plot";
import type { WeightRow } from "./detail/types";
import {
  AXIS_OPTIONS,
  BLUE,
  type Canvas,
  drawPlot,
  LIGHT_GRAY,
  HALF_WIDTH,
  truncateMiddle,
  VERMILION,
} from "./draw";

const ROW_HEIGHT = 32;

/** Draws a diverging bar for each of `rows`, below its name. */
export function drawWeightBars(
  { rows, label }: { rows: readonly WeightRow[]; label: string },
  { document, width = HALF_WIDTH }: Canvas,
): Element {
  const y = (_: WeightRow, row: number) => row;
  const maxAbsValue = rows.reduce((max, { weight }) => Math.max(max, Math.abs(weight)), 0) || 1;
  const band = { y, insetTop: 18, insetBottom: 3 };
  return drawPlot(label, {
    document,
    width,
    height: Math.max(1, rows.length) * ROW_HEIGHT + 44,
    marginLeft: 16,
    marginRight: 16,
    marginTop: 4,
    marginBottom: 40,
    y: { type: "band", domain: rows.map(y), padding: 0, axis: null },
    x: { ...AXIS_OPTIONS, domain: [-maxAbsValue, maxAbsValue], ticks: width < 400 ? 3 : 6, label },
    color: { type: "identity" },
    marks: [
      Plot.barX(rows, { ...band, x1: -maxAbsValue, x2: maxAbsValue, fill: LIGHT_GRAY }),
      Plot.barX(rows, {
        ...band,
        x: "weight",
        fill: ({ weight }: WeightRow) => (weight > 0 ? VERMILION : BLUE),
      }),
      Plot.tickX(rows, { ...band, x: 0 }),
      Plot.text(rows, {
        y,
        text: ({ name }: WeightRow) => truncateMiddle(name, width - 90),
        frameAnchor: "left",
        dy: -6,
      }),
      Plot.text(rows, {
        y,
        text: ({ weight }: WeightRow) =>
          `${weight < 0 ? "−" : "+"}${Math.abs(weight).toPrecision(2)}`,
        frameAnchor: "right",
        dy: -6,
      }),
    ],
  });
}
