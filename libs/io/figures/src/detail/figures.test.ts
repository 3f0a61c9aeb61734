import { expect, it } from "vitest";
import { serializeSvg } from "../draw";
import { testCanvas, getTextContents } from "../test/canvas";
import {
  createEnrichmentFigure,
  createRatioFigure,
  createRocFigure,
  createHeatMapFigure,
  createSurvivalFigure,
  createWeightsFigure,
} from "./figures";

const name = "<b>&";
const curve = {
  years: [1, 2],
  atRisk: [7, 6],
  events: [1, 0],
  censored: [0, 6],
  survival: [0.9, 0.9],
};
const curves = {
  study: name,
  optimistic: true,
  low: curve,
  high: curve,
  hazardRatio: null,
  logRankP: 0.5,
};
const set = {
  name,
  size: 10,
  overlap: 2,
  genes: ["A", "B"],
  pValue: 1e-9,
  falseDiscoveryRate: 1e-6,
};

it.each([
  createHeatMapFigure({
    studies: ["a"],
    genes: [{ name, weight: -1, values: [1, null] }],
    counts: [1, 1],
    samples: ["x", "y"],
    scores: [-1, 1],
  }),
  createEnrichmentFigure({ collection: "sets", listSize: 4, universe: 100, sets: [set] }),
  createSurvivalFigure(curves),
  createRatioFigure([{ name, estimate: { ratio: 1.2, lower: 1, upper: 1.5 } }]),
  createRatioFigure([]),
  createRocFigure({
    study: name,
    optimistic: false,
    falsePositiveRates: [0, 0.25, 1],
    sensitivities: [0, 0.75, 1],
    cases: "responders",
    unfavorableOutcome: "non-response",
    auc: { value: 0.75, lower: 0.5, upper: 1 },
  }),
  createWeightsFigure("PGK1", [{ name, weight: -0.4 }]),
  createWeightsFigure("PGK1", []),
])(
  "draws $title as a file without styles or markup from names, and returns its data table",
  (figure) => {
    const svg = figure.draw({ ...testCanvas, width: 300 });
    expect(svg.getAttribute("width")).toBe("300");
    expect(serializeSvg(svg)).toMatch(/^<svg xmlns="http:\/\/www.w3.org\/2000\/svg"/);
    expect(serializeSvg(svg)).not.toMatch(/<b>|<style|style=|"NaN|NaN,|undefined/);
    const { header, rows } = figure.getTable();
    for (const row of rows) expect(row).toHaveLength(header.length);
  },
);

it("shows hazard ratios with their intervals, and omits a row without an estimate from the plot", () => {
  const figure = createRatioFigure([
    { name: "tested", estimate: { ratio: 2, lower: 1.644, upper: 2.433 } },
    { name: "missing", estimate: null },
  ]);
  const visible = getTextContents(figure.draw({ ...testCanvas, width: 700 }));
  expect(visible).toContain("2.00 (1.64 to 2.43)");
  expect(visible).not.toContain("missing");
  expect(figure.getTable().rows[1]).toEqual(["missing", null, null, null]);
});

it("marks training curves as optimistic", () => {
  expect(createSurvivalFigure(curves).title).toContain("optimistic");
  expect(createSurvivalFigure({ ...curves, optimistic: false }).title).not.toContain("optimistic");
});
