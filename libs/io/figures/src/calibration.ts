import * as Plot from "@observablehq/plot";
import {
  AXIS_OPTIONS,
  type Canvas,
  createColorLegend,
  drawPlot,
  GRAY,
  HALF_WIDTH,
  PALETTE,
} from "./draw";

export interface CalibrationSeries {
  /** The legend's text. */
  name?: string;
  points: Record<"predicted" | "observed" | "lower" | "upper", number>[];
}

/** Point symbols, which distinguish the series without colour. */
const SYMBOLS = ["circle", "triangle", "square", "diamond", "star", "cross", "wye"] as const;

/** Draws observed against predicted probabilities, with their intervals and the line of equality. */
export function drawCalibrationPlot(
  series: CalibrationSeries[],
  { document, width = HALF_WIDTH }: Canvas,
  event = "the event",
): Element {
  const limits = series.flatMap(({ points }) => points.flatMap((p) => [p.predicted, p.upper]));
  const maxProbability = Math.ceil(5 * Math.max(...limits)) / 5;
  const axis = { ...AXIS_OPTIONS, domain: [0, maxProbability], ticks: 5 };
  const styles = series.map(({ name = "" }, index) => ({
    name,
    colour: PALETTE[index % PALETTE.length],
    symbol: SYMBOLS[index % SYMBOLS.length],
  }));
  return drawPlot("Observed against predicted probability", {
    document,
    width,
    height: 280,
    marginLeft: 52,
    marginRight: 12,
    marginTop: 26,
    marginBottom: 38,
    x: { ...axis, label: `Predicted probability of ${event}` },
    y: { ...axis, label: "Observed probability", labelOffset: 44, grid: true },
    marks: [
      Plot.line(
        axis.domain.map((value) => [value, value]),
        { stroke: GRAY, strokeWidth: 1, strokeDasharray: "4 3" },
      ),
      series.map(({ points }, index) => {
        const { colour, symbol } = styles[index];
        return [
          Plot.ruleX(points, { x: "predicted", y1: "lower", y2: "upper", stroke: colour }),
          Plot.dot(points, { x: "predicted", y: "observed", r: 3.5, symbol, fill: colour }),
        ];
      }),
      createColorLegend(styles.filter(({ name }) => name)),
    ],
  });
}
