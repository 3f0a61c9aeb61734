import * as Plot from "@observablehq/plot";
import {
  AXIS_OPTIONS,
  BLUE,
  type Canvas,
  drawPlot,
  HALF_WIDTH,
  truncateMiddle,
  createVerticalRules,
  VERMILION,
} from "./draw";

/** `samples`, `percentiles` and `scores` have an item per sample. `outliers` holds sample indices. */
export interface SampleQuality {
  samples: readonly string[];
  /** The 5th, 25th, 50th, 75th and 95th percentiles of each sample. */
  percentiles: number[][];
  components: { scores: number[]; share: number }[];
  outliers: number[];
}

const HEIGHT = 160;
const MARGINS = { marginTop: 8, marginBottom: 38, marginLeft: 56 };
/** More boxes than this would be narrower than a pixel. */
const MAX_BOXES = 300;
const MAX_LABELS = 3;

/** Draws a box plot per sample, in file order. A large study is thinned evenly, keeping all outliers. */
export function drawSampleDistributions(
  { percentiles, outliers }: SampleQuality,
  { document, width = HALF_WIDTH }: Canvas,
): Element {
  const stride = Math.ceil(percentiles.length / MAX_BOXES);
  const boxes = percentiles
    .map(([low, lower, middle, upper, high], index) => ({
      x: index + 1,
      low,
      lower,
      middle,
      upper,
      high,
      outlying: outliers.includes(index),
    }))
    .filter(({ x, outlying }) => outlying || (x - 1) % stride === 0);
  const box = Math.min(14, Math.max(1, (0.7 * (width - 60)) / boxes.length));
  return drawPlot("Distribution of each sample's values", {
    document,
    width,
    height: HEIGHT,
    ...MARGINS,
    x: {
      ...AXIS_OPTIONS,
      domain: [0.5, percentiles.length + 0.5],
      label: "Sample",
      ticks: Math.min(6, percentiles.length),
      tickFormat: "d",
    },
    y: { ...AXIS_OPTIONS, label: "Expression", ticks: 4, grid: true, nice: true },
    marks: [
      [BLUE, VERMILION].map((stroke, outlying) => {
        const selected = boxes.filter((box) => Number(box.outlying) === outlying);
        return [
          createVerticalRules(
            selected.map(({ x, low, high }) => [x, low, high]),
            { stroke, strokeOpacity: outlying ? 1 : 0.35, strokeWidth: Math.min(1.5, box) },
          ),
          createVerticalRules(
            selected.map(({ x, lower, upper }) => [x, lower, upper]),
            { stroke, strokeOpacity: 0.8, strokeWidth: outlying ? Math.max(3, box) : box },
          ),
        ];
      }),
      createVerticalRules(
        boxes.map(({ x, middle }) => [x, middle, middle]),
        { stroke: "black", strokeLinecap: "round", strokeWidth: Math.min(4, Math.max(1.6, box)) },
      ),
    ],
  });
}

/** Draws the samples on their first two principal components. `components` must have two items. */
export function drawSampleComponents(
  { samples, components: [first, second], outliers }: SampleQuality,
  { document, width = HALF_WIDTH }: Canvas,
): Element {
  const points = samples.map((name, index) => ({
    name,
    x: first.scores[index] * Math.sqrt(first.share * samples.length),
    y: second.scores[index] * Math.sqrt(second.share * samples.length),
  }));
  const createAxis = (number: number, varianceFraction: number) => ({
    ...AXIS_OPTIONS,
    label: `PC ${number} (${Math.round(100 * varianceFraction)}%)`,
    inset: 12,
    ticks: 3,
  });
  const outlying = outliers.map((index) => points[index]);
  return drawPlot("Samples on their first two principal components", {
    document,
    width,
    height: HEIGHT,
    ...MARGINS,
    marginRight: 30,
    x: createAxis(1, first.share),
    y: createAxis(2, second.share),
    marks: [
      Plot.dot(points, { x: "x", y: "y", r: 2.5, fill: BLUE, fillOpacity: 0.55 }),
      Plot.dot(outlying, { x: "x", y: "y", r: 3, fill: VERMILION }),
      Plot.text(outlying.slice(0, MAX_LABELS), {
        x: "x",
        y: "y",
        dy: -9,
        text: ({ name }: { name: string }) => truncateMiddle(name, 80),
      }),
    ],
  });
}
