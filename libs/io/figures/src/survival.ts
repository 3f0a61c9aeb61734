import * as Plot from "@observablehq/plot";
import {
  AXIS_OPTIONS,
  BLUE,
  type Canvas,
  drawPlot,
  GRAY,
  HALF_WIDTH,
  truncateMiddle,
  createVerticalRules,
  VERMILION,
} from "./draw";
import { type SurvivalStep, computeTimeTicks } from "./survival-steps";

/** Line styles from the lowest score group to the highest. Dashes distinguish them without colour. */
const LOW = { stroke: BLUE };
const MIDDLE = { stroke: GRAY, strokeDasharray: "1.5 3" };
const HIGH = { stroke: VERMILION, strokeDasharray: "6 2" };
const getLineStyle = (curve: number, count: number) =>
  curve === 0 ? LOW : curve === count - 1 ? HIGH : MIDDLE;

const LINE_HEIGHT = 15;
const FRAME_HEIGHT = 170;
const AXIS_HEIGHT = 40;

/** Draws up to three groups, with censoring marks and numbers at risk (Merl et al., figs. 8 and 9). */
export function drawKaplanMeierCurves(
  {
    groups,
    endpoint,
  }: { groups: readonly { name: string; steps: readonly SurvivalStep[] }[]; endpoint?: string },
  canvas: Canvas,
): Element {
  const end = Math.max(...groups.map(({ steps }) => steps.at(-1)?.years ?? 0)) || 1;
  const ticks = computeTimeTicks(end);
  const getOffsetBelow = (line: number) =>
    ({ frameAnchor: "bottom", dy: AXIS_HEIGHT + line * LINE_HEIGHT }) as const;
  const margin = { frameAnchor: "bottom-left", dx: -58 } as const;

  const marks = groups.flatMap(({ name, steps }, group) => {
    const style = getLineStyle(group, groups.length);
    const vertices = steps.filter(({ events }, step) => events > 0 || step === steps.length - 1);
    const atRisk = (time: number) => steps.find(({ years }) => years >= time)?.atRisk ?? 0;
    // Censoring marks on the same pixel are drawn once.
    const censorings = new Map(
      steps
        .filter(({ censored }) => censored > 0)
        .map((step) => [
          `${Math.round((400 * step.years) / end)} ${Math.round(FRAME_HEIGHT * step.survival)}`,
          step,
        ]),
    );
    return [
      Plot.line([{ years: 0, survival: 1 }, ...vertices], {
        x: "years",
        y: "survival",
        curve: "step-after",
        strokeWidth: 1.6,
        strokeLinecap: "butt",
        ...style,
      }),
      createVerticalRules(
        [...censorings.values()].map(({ years, survival }) => [
          years,
          survival - 0.02,
          survival + 0.02,
        ]),
        { stroke: style.stroke, strokeWidth: 0.8, ariaDescription: "Censored" },
      ),
      Plot.text([truncateMiddle(name, 42)], {
        ...getOffsetBelow(group + 1),
        ...margin,
        fill: style.stroke,
      }),
      Plot.text(ticks, {
        ...getOffsetBelow(group + 1),
        x: Plot.identity,
        text: (time: number) => String(atRisk(time)),
        ariaDescription: "At risk",
      }),
    ];
  });
  const heading = Plot.text(["Number at risk"], { ...getOffsetBelow(0), ...margin, fill: GRAY });
  const names = groups.map(({ name }) => name);
  const frame = { names, endpoint, end, linesBelow: groups.length };
  return drawSurvivalFrame("Kaplan-Meier curves", frame, [heading, marks], canvas);
}

interface FittedCurves {
  years: readonly number[];
  curves: readonly { name: string; survival: readonly number[] }[];
  endpoint?: string;
}

/** Draws up to three fitted survival functions, each evaluated at `years`. */
export function drawSurvivalCurves(
  { years, curves, endpoint }: FittedCurves,
  canvas: Canvas,
): Element {
  const marks = curves.map(({ survival }, curve) =>
    Plot.line(years, {
      x: Plot.identity,
      y: survival,
      strokeWidth: 1.6,
      strokeLinecap: "butt",
      ...getLineStyle(curve, curves.length),
    }),
  );
  const names = curves.map(({ name }) => name);
  const frame = { names, endpoint, end: Math.max(...years), linesBelow: 0 };
  return drawSurvivalFrame("Model-averaged survival curves", frame, marks, canvas);
}

/**
 * Uses `endpoint` if it names a survival probability, such as "overall survival" or "DMFS". The name
 * of an event, such as "relapse", would suggest that the curve shows its incidence.
 */
function formatAxisLabel(endpoint = ""): string {
  return /\b[Ss]urvival\b|^[A-Z]+S$/.test(endpoint) && !endpoint.includes('"')
    ? truncateMiddle(endpoint[0].toUpperCase() + endpoint.slice(1), FRAME_HEIGHT + 40)
    : "Survival probability";
}

function drawSurvivalFrame(
  description: string,
  {
    names,
    endpoint,
    end,
    linesBelow,
  }: { names: string[]; endpoint?: string; end: number; linesBelow: number },
  marks: Plot.Markish[],
  { document, width = HALF_WIDTH }: Canvas,
): Element {
  const marginBottom = AXIS_HEIGHT + linesBelow * LINE_HEIGHT + 4;
  // The legend is above the frame, so that no curve overlaps it.
  const key = names.flatMap((name, curve) => {
    const entryWidth = Math.min(110, (width - 72) / names.length);
    const position = { dx: Math.round(curve * entryWidth), dy: -16 };
    return [
      Plot.link([0], {
        ...position,
        x1: 0,
        x2: (end * 20) / (width - 72),
        y: 1,
        strokeWidth: 1.6,
        ...getLineStyle(curve, names.length),
      }),
      Plot.text([truncateMiddle(name, entryWidth - 24)], {
        ...position,
        dx: position.dx + 24,
        frameAnchor: "top-left",
        lineAnchor: "middle",
      }),
    ];
  });
  return drawPlot(description, {
    document,
    width,
    height: 26 + FRAME_HEIGHT + marginBottom,
    marginLeft: 60,
    marginRight: 12,
    marginTop: 26,
    marginBottom,
    x: {
      ...AXIS_OPTIONS,
      domain: [0, end],
      ticks: computeTimeTicks(end),
      tickFormat: String,
      label: "Time (years)",
      labelOffset: 34,
    },
    y: {
      ...AXIS_OPTIONS,
      domain: [0, 1],
      ticks: 5,
      grid: true,
      label: formatAxisLabel(endpoint),
      labelOffset: 44,
    },
    marks: [Plot.ruleX([0]), Plot.ruleY([0]), key, marks],
  });
}
