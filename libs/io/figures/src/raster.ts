// Renders a matrix as a raster image, on a diverging scale from blue through white to vermilion.
import * as Plot from "@observablehq/plot";
import { encode } from "fast-png";
import {
  AXIS_OPTIONS,
  BLUE,
  type Canvas,
  drawPlot,
  FULL_WIDTH,
  createRowScale,
  SVG_NAMESPACE,
  estimateTextWidth,
  VERMILION,
} from "./draw";

type Values = ArrayLike<number | null>;

/** The number of shades on each side of white. */
const SHADES = 10;
/** The palette index of a missing value, which follows the shades. */
const MISSING_INDEX = 2 * SHADES + 1;
const PALETTE = [
  ...Array.from({ length: MISSING_INDEX }, (_, index) => {
    const [colour, depth] = [index < SHADES ? BLUE : VERMILION, Math.abs(index - SHADES) / SHADES];
    return [1, 3, 5].map((digit) =>
      Math.round(255 + depth * (parseInt(colour.slice(digit, digit + 2), 16) - 255)),
    );
  }),
  [150, 150, 150],
];
const RAMP_WIDTH = 63;

/** Missing values are grey. Columns are averaged down to two per pixel, which bounds the PNG's size. */
function createImage(
  document: Document,
  rows: readonly Values[],
  limit: number,
  box: Record<"x" | "y" | "width" | "height", number>,
) {
  const { length } = rows[0];
  const columns = Math.min(length, Math.ceil(2 * box.width));
  const pixels = new Uint8Array(rows.length * columns);
  rows.forEach((row, index) => {
    for (let column = 0, next = 0; column < columns; column++) {
      let [total, count] = [0, 0];
      for (; next * columns < (column + 1) * length; next++) {
        const value = row[next] ?? NaN;
        if (Number.isNaN(value)) continue;
        total += value;
        count++;
      }
      const depth = Math.max(-1, Math.min(1, total / count / limit));
      pixels[index * columns + column] =
        count > 0 ? SHADES + Math.round(SHADES * depth) : MISSING_INDEX;
    }
  });
  const png = encode({
    width: columns,
    height: rows.length,
    data: pixels,
    channels: 1,
    palette: PALETTE,
  });
  const element = document.createElementNS(SVG_NAMESPACE, "image");
  const attributes = {
    ...box,
    preserveAspectRatio: "none",
    "image-rendering": "pixelated",
    href: `data:image/png;base64,${btoa(Array.from(png, (byte) => String.fromCharCode(byte)).join(""))}`,
  };
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/** Returns an image mark that fills the frame. The colour scale saturates at ±`limit`. */
export function createRasterMark(
  document: Document,
  rows: readonly Values[],
  limit: number,
): Plot.RenderFunction {
  return (_index, _scales, _values, frame) =>
    createImage(document, rows, limit, {
      x: frame.marginLeft,
      y: frame.marginTop,
      width: frame.width - frame.marginLeft - frame.marginRight,
      height: frame.height - frame.marginTop - frame.marginBottom,
    });
}

/** Returns the colour legend, positioned above the frame's top right corner. */
export function createColorScaleLegend(
  document: Document,
  label: string,
  limit: number,
): Plot.Markish[] {
  const high = `+${limit}`;
  const end = Math.ceil(estimateTextWidth(high)) + 4;
  const position = { frameAnchor: "top-right", lineAnchor: "middle", dy: -13 } as const;
  const ramp: Plot.RenderFunction = (_index, _scales, _values, frame) =>
    createImage(
      document,
      [Array.from({ length: MISSING_INDEX }, (_, index) => index - SHADES)],
      SHADES,
      {
        x: frame.width - frame.marginRight - end - RAMP_WIDTH,
        y: frame.marginTop - 18,
        width: RAMP_WIDTH,
        height: 10,
      },
    );
  return [
    ramp,
    Plot.text([high], position),
    Plot.text([`${label}: −${limit}`], { ...position, dx: -end - RAMP_WIDTH - 4 }),
  ];
}

export interface LabeledHeatMapData {
  rows: readonly { name: string; values: Values }[];
  /** The absolute value at which the colour scale saturates. */
  limit: number;
  /** The title of the colour legend. */
  key: string;
  label: string;
  /** Column names, thinned to the number that fit on the x axis. */
  columns?: readonly string[];
}

/** A heat map with a name for each row (Merl et al., figs. 3 and 5). */
export function drawLabeledHeatMap(
  { rows, limit, key, label, columns = [] }: LabeledHeatMapData,
  { document, width = FULL_WIDTH }: Canvas,
): Element {
  const { marginLeft, y } = createRowScale(
    rows.map(({ name }) => name),
    width * 0.36,
  );
  const maxLabelWidth = Math.max(1, ...columns.map(estimateTextWidth)) + 4;
  const stride = Math.ceil((maxLabelWidth * columns.length) / (width - marginLeft));
  const marginBottom = columns.length > 0 ? 38 : 22;
  const values = rows.map((row) => row.values);
  return drawPlot(`Heat map: ${key}`, {
    document,
    width,
    height: rows.length * (rows.length > 12 ? 14 : 24) + 26 + marginBottom,
    marginLeft,
    marginRight: 6,
    marginTop: 26,
    marginBottom,
    y: { ...y, padding: 0, round: false },
    x: {
      ...AXIS_OPTIONS,
      domain: [-0.5, values[0].length - 0.5],
      ticks: columns.map((_, index) => index).filter((index) => index % stride === 0),
      tickFormat: (index: number) => columns[index],
      tickSize: 3,
      label,
    },
    marks: [
      createRasterMark(document, values, limit),
      Plot.frame({ stroke: "#888888" }),
      createColorScaleLegend(document, key, limit),
    ],
  });
}
