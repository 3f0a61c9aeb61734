import * as Plot from "@observablehq/plot";
import { AXIS_OPTIONS, BLUE, type Canvas, drawPlot, GRAY, HALF_WIDTH } from "./draw";

export interface RocCurveData {
  falsePositiveRates: readonly number[];
  sensitivities: readonly number[];
  /** The plural name of the detected class, such as "responders". */
  cases: string;
}

const FRAME_SIZE = 190;

/** Draws an ROC curve in a square frame, with the diagonal of chance. */
export function drawRocCurve(
  { falsePositiveRates, sensitivities, cases }: RocCurveData,
  { document, width = HALF_WIDTH }: Canvas,
): Element {
  const axis = { ...AXIS_OPTIONS, domain: [0, 1], ticks: 5, grid: true };
  const marginLeft = Math.round((width - FRAME_SIZE) / 2) + 16;
  return drawPlot("ROC curve", {
    document,
    width,
    height: FRAME_SIZE + 50,
    marginLeft,
    marginRight: width - FRAME_SIZE - marginLeft,
    marginTop: 10,
    marginBottom: 40,
    x: { ...axis, label: "1 − specificity", labelOffset: 34 },
    y: { ...axis, label: `Sensitivity for ${cases}`, labelOffset: 44 },
    marks: [
      Plot.ruleX([0]),
      Plot.ruleY([0]),
      Plot.link([0], { x1: 0, y1: 0, x2: 1, y2: 1, stroke: GRAY, strokeDasharray: "3 2" }),
      Plot.line(falsePositiveRates, {
        x: Plot.identity,
        y: sensitivities,
        stroke: BLUE,
        strokeWidth: 1.6,
      }),
    ],
  });
}
