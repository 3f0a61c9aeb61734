import * as Plot from "@observablehq/plot";
import {
  AXIS_OPTIONS,
  BLUE,
  type Canvas,
  createColorLegend,
  drawPlot,
  type LabeledMatrix,
  HALF_WIDTH,
  createRowScale,
  VERMILION,
} from "./draw";

export interface CovariateInclusion {
  name: string;
  inclusionProbability: number;
  /** The posterior mean coefficient, of which only the sign is drawn. */
  coefficient: number;
}

/** A bar for each covariate, in input order (Merl et al., fig. 6). */
export function drawInclusionBars(
  covariates: readonly CovariateInclusion[],
  { document, width = HALF_WIDTH }: Canvas,
): Element {
  const position = { x: "inclusionProbability", y: (_: CovariateInclusion, row: number) => row };
  return drawPlot("Inclusion probabilities", {
    document,
    width,
    height: covariates.length * 18 + 64,
    ...createRowScale(
      covariates.map(({ name }) => name),
      width * 0.4,
    ),
    marginRight: 46,
    marginTop: 26,
    marginBottom: 38,
    x: {
      ...AXIS_OPTIONS,
      domain: [0, 1],
      ticks: [0, 0.5, 1],
      grid: true,
      label: "Inclusion probability",
    },
    marks: [
      Plot.barX(covariates, {
        ...position,
        fill: ({ coefficient }: CovariateInclusion) => (coefficient > 0 ? VERMILION : BLUE),
      }),
      Plot.text(covariates, {
        ...position,
        text: ({ inclusionProbability, coefficient }: CovariateInclusion) =>
          `${inclusionProbability.toFixed(2)} ${["−", "", "+"][Math.sign(coefficient) + 1]}`,
        textAnchor: "start",
        dx: 4,
      }),
      Plot.ruleX([0]),
      createColorLegend([
        { name: "+ worse", colour: VERMILION },
        { name: "− better", colour: BLUE },
      ]),
    ],
  });
}

/** The lower triangle of a symmetric table of probabilities (Merl et al., fig. 7). */
export function drawPairwiseTiles(
  { rowIds, values }: LabeledMatrix,
  { document, width = HALF_WIDTH }: Canvas,
): Element {
  const count = rowIds.length;
  const tiles = rowIds.flatMap((_, row) =>
    Array.from({ length: row + 1 }, (_, column) => ({
      row,
      column,
      value: values[row * count + column],
    })),
  );
  type Tile = (typeof tiles)[number];
  // Columns are labelled by number, so that no name has to be rotated.
  const { marginLeft, y } = createRowScale(
    rowIds.map((name, row) => `${name} [${row + 1}]`),
    width * 0.4,
  );
  const side = Math.min(42, (width - marginLeft) / count);
  const position = { x: "column", y: "row" };
  return drawPlot("Pairwise inclusion probabilities", {
    document,
    width,
    height: Math.round(count * side) + 30,
    marginLeft,
    marginRight: width - marginLeft - count * side,
    marginTop: 6,
    marginBottom: 24,
    y: { ...y, padding: 0.05 },
    x: {
      type: "band",
      domain: y.domain,
      padding: 0.05,
      tickSize: 0,
      label: null,
      tickFormat: (column: number) => `[${column + 1}]`,
    },
    color: { type: "linear", domain: [0, 1], range: ["#f1f5f9", "#003f66"] },
    marks: [
      Plot.cell(tiles, { ...position, fill: "value" }),
      [true, false].map((dark) =>
        Plot.text(
          tiles.filter(({ value }) => (dark ? value > 0.65 : value <= 0.65)),
          {
            ...position,
            text: ({ value }: Tile) => value.toFixed(2),
            fill: dark ? "white" : "black",
          },
        ),
      ),
    ],
  });
}
