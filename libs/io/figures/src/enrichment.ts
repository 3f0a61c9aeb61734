import * as Plot from "@observablehq/plot";
import {
  AXIS_OPTIONS,
  type Canvas,
  createColorLegend,
  drawPlot,
  FULL_WIDTH,
  truncateMiddle,
  estimateTextWidth,
  VERMILION,
} from "./draw";

export interface GeneSetFraction {
  name: string;
  /** The fraction of the list's genes that are in the set. `overall` is that of all analysed genes. */
  inList: number;
  overall: number;
  note: string;
}

const LIGHT_GREY = "#999999";
const ROW_HEIGHT = 40;

/** A pair of bars for each gene set, under its name, which is often long (Shen et al., fig. 6). */
export function drawEnrichmentBars(
  sets: readonly GeneSetFraction[],
  { document, width = FULL_WIDTH }: Canvas,
): Element {
  const y = (_: GeneSetFraction, row: number) => row;
  const maxNoteWidth = Math.max(0, ...sets.map(({ note }) => estimateTextWidth(note)));
  return drawPlot("Proportion of genes in each set", {
    document,
    width,
    height: sets.length * ROW_HEIGHT + 66,
    marginLeft: 12,
    marginRight: Math.ceil(maxNoteWidth) + 10,
    marginTop: 26,
    marginBottom: 40,
    y: { type: "band", domain: sets.map(y), padding: 0, axis: null },
    x: {
      ...AXIS_OPTIONS,
      zero: true,
      ticks: Math.floor(width / 90),
      tickFormat: "~%",
      label: "Proportion of genes",
    },
    marks: [
      Plot.text(sets, {
        y,
        text: ({ name }: GeneSetFraction) => truncateMiddle(name, width - 12),
        frameAnchor: "left",
        dy: -10,
      }),
      Plot.barX(sets, { y, x: "inList", fill: VERMILION, insetTop: 18, insetBottom: 12 }),
      Plot.barX(sets, { y, x: "overall", fill: LIGHT_GREY, insetTop: 29, insetBottom: 6 }),
      Plot.text(sets, { y, x: "inList", text: "note", textAnchor: "start", dx: 5, dy: 4 }),
      createColorLegend([
        { name: "gene list", colour: VERMILION },
        { name: "background", colour: LIGHT_GREY },
      ]),
    ],
  });
}
