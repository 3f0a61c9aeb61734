import * as Plot from "@observablehq/plot";
import {
  AXIS_OPTIONS,
  BLUE,
  type Canvas,
  drawPlot,
  formatFixed,
  GRAY,
  HALF_WIDTH,
  NARROW_WIDTH,
  createRowScale,
} from "./draw";

export interface ForestPlotRow {
  name: string;
  /** NaN gives a row with only its name. */
  value: number;
  lower: number;
  upper: number;
  /** True for a pooled estimate, which is drawn as a diamond. */
  pooled?: boolean;
}

export interface ForestPlotData {
  rows: ForestPlotRow[];
  /** The null value. If it is 1, `rows` are ratios and the axis is logarithmic. */
  reference: number;
  /** The range of the x axis. An interval that extends beyond it ends in an arrowhead. */
  domain: [number, number];
  label: string;
}

/** Draws a forest plot of `rows`, with a dashed line at `reference`. */
export function drawForestPlot(
  { rows, reference, domain, label }: ForestPlotData,
  { document, width = HALF_WIDTH }: Canvas,
): Element {
  const isRatio = reference === 1;
  const [min, max] = domain;
  const clamp = (value: number) => Math.max(min, Math.min(max, value));
  const positioned = rows
    .map((row, y) => ({ ...row, y, colour: row.pooled ? "black" : BLUE }))
    .filter(({ value }) => !Number.isNaN(value));
  type Row = (typeof positioned)[number];
  const formatNumber = (value: number) =>
    value >= 100 ? "> 99" : formatFixed(value, isRatio ? 2 : 3);
  const isWide = width >= NARROW_WIDTH;
  const marginRight = isWide ? 150 : 54;
  const createArrows = (ends: Row[], x: number, rotate: number) =>
    Plot.dot(ends, { y: "y", x, symbol: "triangle", r: 3, rotate, fill: "colour" });
  return drawPlot(label, {
    document,
    width,
    height: Math.max(3, rows.length) * 22 + 48,
    ...createRowScale(
      rows.map(({ name }) => name),
      width * 0.36,
    ),
    marginRight,
    marginTop: 8,
    marginBottom: 40,
    color: { type: "identity" },
    x: {
      ...AXIS_OPTIONS,
      domain,
      inset: 5,
      grid: true,
      label,
      ...(isRatio
        ? { type: "log", tickFormat: String, ticks: getRatioTicks(domain) }
        : { ticks: isWide ? 6 : 3 }),
    },
    marks: [
      Plot.ruleX([reference], { stroke: GRAY, strokeDasharray: "3 2" }),
      Plot.ruleY(positioned, {
        y: "y",
        x1: ({ lower }: Row) => clamp(lower),
        x2: ({ upper }: Row) => clamp(upper),
        stroke: "colour",
        strokeWidth: 1.5,
      }),
      createArrows(
        positioned.filter(({ lower }) => lower < min),
        min,
        -90,
      ),
      createArrows(
        positioned.filter(({ upper }) => upper > max),
        max,
        90,
      ),
      Plot.dot(
        positioned.filter(({ value }) => value === clamp(value)),
        {
          y: "y",
          x: "value",
          r: 4,
          fill: "colour",
          symbol: ({ pooled }: Row) => (pooled ? "diamond2" : "circle"),
        },
      ),
      Plot.text(positioned, {
        y: "y",
        text: ({ value, lower, upper }: Row) =>
          isWide
            ? `${formatNumber(value)} (${formatNumber(lower)} to ${formatNumber(upper)})`
            : formatNumber(value),
        frameAnchor: "right",
        dx: marginRight - 4,
      }),
    ],
  });
}

/** Returns an axis domain that contains the intervals of `rows`, clamped to 0.1 to 10. */
export function computeRatioDomain(rows: readonly ForestPlotRow[]): [number, number] {
  const getLimit = (extents: number[]) =>
    [2, 4].find((getLimit) => Math.max(...extents) <= getLimit) ?? 10;
  return [
    1 / getLimit(rows.map(({ lower }) => 1 / lower)),
    getLimit(rows.map(({ upper }) => upper)),
  ];
}

function getRatioTicks([min, max]: [number, number]): number[] {
  const ticks = max / min > 16 ? [0.1, 0.3, 1, 3, 10] : [0.25, 0.5, 1, 2, 4];
  return ticks.filter((tick) => tick >= min && tick <= max);
}
