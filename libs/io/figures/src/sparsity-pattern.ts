import * as Plot from "@observablehq/plot";
import {
  AXIS_OPTIONS,
  BLUE,
  type Canvas,
  createColorLegend,
  drawPlot,
  LIGHT_GRAY,
  FULL_WIDTH,
  createRowScale,
  SVG_NAMESPACE,
  VERMILION,
} from "./draw";

export interface SparsityPatternData {
  /** One row per item. `signs` is 1 or −1 for each member gene, and 0 for the others. */
  bands: { name: string; signs: ArrayLike<number> }[];
  /** The legend's labels for 1 and −1. */
  key: [positive: string, negative: string];
  /** The label of the x axis. */
  label: string;
}

/** More genes than this are binned, which bounds the figure's size in bytes. */
const MAX_BINS = 500;
/** A band's height in the units of its path. */
const LEVELS = 8;

/** Draws the gene membership of each signature or factor (Merl et al., figs. 1 and 4). */
export function drawSparsityPattern(
  { bands, key, label }: SparsityPatternData,
  { document, width = FULL_WIDTH }: Canvas,
): Element {
  const genes = orderGenesByMembership(bands.map(({ signs }) => signs));
  const genesPerBin = Math.max(1, Math.ceil(genes.length / MAX_BINS));
  const end = Math.max(1, genes.length);
  const rows = bands.map((_, row) => row);

  const paths: Plot.RenderFunction = (_, { x, y, scales }) => {
    const createElement = (tag: string) => document.createElementNS(SVG_NAMESPACE, tag);
    const group = createElement("g");
    const scaleX = ((x!(end) - x!(0)) / Math.ceil(end / genesPerBin)).toFixed(4);
    const scaleY = scales.y!.bandwidth! / LEVELS;
    bands.forEach(({ signs }, row) => {
      for (const sign of [1, -1]) {
        const outline = createBandPath(
          genes.map((gene) => signs[gene] === sign),
          genesPerBin,
          sign > 0,
        );
        if (!outline) continue;
        const path = group.appendChild(createElement("path"));
        path.setAttribute("d", outline);
        path.setAttribute("fill", sign > 0 ? VERMILION : BLUE);
        path.setAttribute("transform", `translate(${x!(0)},${y!(row)}) scale(${scaleX},${scaleY})`);
      }
    });
    return group;
  };

  const { marginLeft, y } = createRowScale(
    bands.map(({ name }) => name),
    width * 0.36,
  );
  return drawPlot("Gene membership of each row", {
    document,
    width,
    height: bands.length * (bands.length > 16 ? 14 : 22) + 64,
    marginLeft,
    marginRight: 16,
    marginTop: 26,
    marginBottom: 38,
    y: { ...y, paddingInner: 0.14, paddingOuter: 0 },
    x: {
      ...AXIS_OPTIONS,
      domain: [0, end],
      ticks: Math.min(end, Math.floor(width / 100)),
      tickFormat: ",d",
      label,
    },
    marks: [
      Plot.barX(rows, { x1: 0, x2: end, y: (row: number) => row, fill: LIGHT_GRAY }),
      paths,
      createColorLegend([
        { name: key[0], colour: VERMILION },
        { name: key[1], colour: BLUE },
      ]),
    ],
  });
}

/** Sorts gene indices by the first band that contains them. A gene that is in no band is omitted. */
export function orderGenesByMembership(bands: ArrayLike<number>[]): number[] {
  const getSignRank = (sign: number) => (sign > 0 ? 0 : sign < 0 ? 1 : 2);
  return Array.from({ length: bands[0]?.length ?? 0 }, (_, gene) => gene)
    .filter((gene) => bands.some((signs) => signs[gene] !== 0))
    .sort((a, b) => {
      const signs = bands.find((band) => band[a] !== band[b]);
      return signs ? getSignRank(signs[a]) - getSignRank(signs[b]) : 0;
    });
}

/** Returns a path with a rectangle per run of equally full bins. Heights round up, so every gene is visible. */
function createBandPath(members: boolean[], genesPerBin: number, fromTop: boolean): string {
  const heights = Array.from({ length: Math.ceil(members.length / genesPerBin) }, (_, bin) => {
    const binMembers = members.slice(bin * genesPerBin, (bin + 1) * genesPerBin);
    return Math.ceil((LEVELS * binMembers.filter(Boolean).length) / binMembers.length);
  });
  let outline = "";
  for (let start = 0, end = 1; start < heights.length; end++) {
    const height = heights[start];
    if (heights[end] === height) continue;
    if (height > 0)
      outline += `M${start} ${fromTop ? 0 : LEVELS - height}H${end}v${height}H${start}z`;
    start = end;
  }
  return outline;
}
