import * as Plot from "@observablehq/plot";
import {
  AXIS_OPTIONS,
  type Canvas,
  createColorLegend,
  drawPlot,
  HALF_WIDTH,
  PALETTE,
} from "./draw";

export interface TuningError {
  size: number;
  percentile: number;
  error: number;
}

/** The number of cut-off percentiles that fit in the legend. */
const MAX_CURVES = 5;
/** Point symbols, which distinguish the curves without colour. */
const SYMBOLS = ["circle", "triangle", "cross", "diamond", "star"] as const;

/** Draws the error rate by size, with a curve per percentile and a ring at `chosen` (Shen et al., fig. 4). */
export function drawErrorCurves(
  {
    errors,
    chosen,
    domain,
    label,
  }: {
    errors: TuningError[];
    chosen: Omit<TuningError, "error">;
    domain: [number, number];
    label: string;
  },
  { document, width = HALF_WIDTH }: Canvas,
): Element {
  const allPercentiles = [...new Set(errors.map(({ percentile }) => percentile))];
  const stride = Math.ceil(allPercentiles.length / MAX_CURVES);
  const percentiles = allPercentiles.filter(
    (_, index) => index % stride === allPercentiles.indexOf(chosen.percentile) % stride,
  );
  const position = { x: "size", y: "error" };
  return drawPlot("Error rate by the number of genes", {
    document,
    width,
    height: 240,
    marginLeft: 60,
    marginRight: 12,
    marginTop: 26,
    marginBottom: 38,
    x: {
      ...AXIS_OPTIONS,
      label: "Genes in the signature",
      tickFormat: "d",
      ticks: 6,
    },
    y: {
      ...AXIS_OPTIONS,
      domain,
      nice: true,
      ticks: 5,
      grid: true,
      label,
      labelOffset: 48,
    },
    marks: [
      percentiles.map((cutoff, index) => {
        const curve = errors.filter(({ percentile }) => percentile === cutoff);
        return [
          Plot.line(curve, { ...position, stroke: PALETTE[index] }),
          Plot.dot(curve, { ...position, r: 2.4, symbol: SYMBOLS[index], fill: PALETTE[index] }),
        ];
      }),
      Plot.dot(
        errors.filter(
          ({ size, percentile }) => size === chosen.size && percentile === chosen.percentile,
        ),
        { ...position, r: 7, stroke: "black" },
      ),
      createColorLegend(
        percentiles.map((cutoff, index) => ({
          name: `${cutoff}%`,
          colour: PALETTE[index],
          symbol: SYMBOLS[index],
        })),
      ),
    ],
  });
}
