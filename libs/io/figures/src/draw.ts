import * as Plot from "@observablehq/plot";

/** The drawing target: a browser's `document`, or linkedom's on a server. `width` is in pixels. */
export interface Canvas {
  document: Document;
  width?: number;
}

/** A matrix with named rows and columns, in row-major order. */
export interface LabeledMatrix {
  rowIds: readonly string[];
  columnIds: readonly string[];
  values: ArrayLike<number>;
}

export const FULL_WIDTH = 760;
export const HALF_WIDTH = 360;

// Okabe and Ito's colours. Their green and pink look grey with protanopia, so they are last.
export const BLUE = "#0072b2";
export const VERMILION = "#d55e00";
export const PALETTE = [BLUE, VERMILION, "#000000", "#56b4e9", "#e69f00", "#009e73", "#cc79a7"];
export const GRAY = "#555555";
export const LIGHT_GRAY = "#f1f1f1";

/** Below this width in pixels, a figure uses its phone layout. */
export const NARROW_WIDTH = 520;
const FONT_SIZE = 12;
/** Axis options for a centred label without an arrow. */
export const AXIS_OPTIONS = { labelAnchor: "center", labelArrow: false } as const;
export const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

const COORDINATES = new Set("x y x1 x2 y1 y2 cx cy width height transform".split(" "));

/**
 * Returns one SVG element that contains its legend, with coordinates to 4 decimals. It has no style
 * sheet, so it looks the same in a file and in a page whose policy forbids inline styles.
 */
export function drawPlot(description: string, options: Plot.PlotOptions): Element {
  const figure = Plot.plot({ ariaLabel: description, ...options });
  figure.querySelector("style")?.remove();
  figure.removeAttribute("class");
  figure.setAttribute("overflow", "visible");
  figure.setAttribute("font-family", "Helvetica, Arial, Liberation Sans, sans-serif");
  figure.setAttribute("font-size", String(FONT_SIZE));
  figure.setAttribute("role", "img");
  // Plot labels its groups "dot" or "rule", which is uninformative to a screen reader and invalid without a role.
  for (const group of figure.querySelectorAll("g[aria-label]")) {
    group.setAttribute("aria-hidden", "true");
  }
  for (const element of figure.querySelectorAll("*")) {
    for (const attribute of element.attributes) {
      if (!COORDINATES.has(attribute.name) || attribute.value.length < 8) continue;
      attribute.value = attribute.value.replace(/(\.\d{4})\d+/g, "$1");
    }
  }
  return figure;
}

/** Serialises `figure` as a standalone SVG file, in black on white, with a margin. */
export function serializeSvg(figure: Element): string {
  const [width, height] = ["width", "height"].map((side) => Number(figure.getAttribute(side)) + 16);
  // HTML's serialisation is valid XML, except for `&nbsp;` and control characters.
  const markup = figure.outerHTML
    .replaceAll("&nbsp;", "&#160;")
    .replace(/(?![\t\n\r])\p{Cc}/gu, "\ufffd");
  return `<svg xmlns="${SVG_NAMESPACE}" width="${width}" height="${height}" color="black"><rect width="100%" height="100%" fill="white"/><g transform="translate(8,8)">${markup}</g></svg>\n`;
}

/** Formats `value` to `digits` decimals with a Unicode minus sign, which is omitted for zero. */
export function formatFixed(value: number, digits: number): string {
  return value
    .toFixed(digits)
    .replace(/^-(?=[0.]+$)/, "")
    .replace("-", "−");
}

/** Estimates the width of `text` in pixels, since text cannot be measured without a browser. */
export function estimateTextWidth(text: string): number {
  const getEmWidth = (character: string) =>
    /[ ().,:fijlt]/.test(character)
      ? 0.33
      : /[MWmw\u2000-\uffff]/.test(character)
        ? 1
        : /[A-Z]/.test(character)
          ? 0.74
          : 0.59;
  return FONT_SIZE * [...text].reduce((total, character) => total + getEmWidth(character), 0);
}

/** Elides the middle of a `name` that is wider than `pixels`, since names tend to differ at their ends. */
export function truncateMiddle(name: string, pixels: number): string {
  const line = name.replace(/\s+/g, " ");
  if (estimateTextWidth(line) <= pixels) return line;
  const characters = [...line];
  const elide = (sideLength: number) =>
    [...characters.slice(0, sideLength), "…", ...characters.slice(-sideLength)].join("");
  let keptLength = 1;
  while (estimateTextWidth(elide(keptLength + 1)) <= pixels) keptLength++;
  return elide(keptLength);
}

/** Returns a y scale with a row per name. Its domain is the row index, so `names` may repeat or be numeric. */
export function createRowScale(names: readonly string[], maxPixels: number) {
  const maxWidth = names.reduce((max, name) => Math.max(max, estimateTextWidth(name)), 20);
  const pixels = Math.min(maxPixels, maxWidth);
  return {
    marginLeft: Math.ceil(pixels) + 10,
    y: {
      type: "band",
      domain: names.map((_, row) => row),
      tickFormat: (row: number) => truncateMiddle(names[row], pixels),
      tickSize: 0,
      tickPadding: 6,
      label: null,
    },
  } satisfies Plot.PlotOptions;
}

/** Draws vertical `lines` as one path, which is faster and smaller than an element for each. */
export function createVerticalRules(
  lines: readonly (readonly [x: number, from: number, to: number])[],
  options: Plot.LineOptions,
): Plot.Markish {
  const points = lines.flatMap(([x, from, to]) => [
    [x, from],
    [x, to],
    [x, NaN],
  ]);
  return Plot.line(points, { strokeLinecap: "butt", ...options });
}

export interface LegendEntry {
  name: string;
  colour: string;
  symbol?: Plot.SymbolName;
}

/** Returns a legend with a swatch for each of `entries`, above the frame's top left corner. */
export function createColorLegend(entries: LegendEntry[]): Plot.Markish[] {
  let next = 0;
  return entries.flatMap(({ name, colour, symbol = "square" }) => {
    const dx = next;
    next += Math.round(estimateTextWidth(name)) + 24;
    const position = { frameAnchor: "top-left", dy: -12 } as const;
    return [
      Plot.dot([0], {
        ...position,
        x: null,
        y: null,
        dx: dx + 5,
        symbol,
        r: symbol === "square" ? 5 : 4,
        fill: colour,
      }),
      Plot.text([name], { ...position, dx: dx + 14, lineAnchor: "middle" }),
    ];
  });
}
