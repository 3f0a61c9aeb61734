import * as Plot from "@observablehq/plot";
import {
  AXIS_OPTIONS,
  BLUE,
  type Canvas,
  drawPlot,
  FULL_WIDTH,
  createRowScale,
  NARROW_WIDTH,
  truncateMiddle,
} from "./draw";

export interface GroupedScores {
  /** One panel per item, all on the same scale. A sample whose value is NaN is omitted. */
  scores: { name: string; values: ArrayLike<number> }[];
  /** Each sample's group. */
  groups: readonly string[];
  /** The label of the x axis. */
  label: string;
}

const MAX_PANELS_PER_ROW = 4;
const MIN_PANEL_WIDTH = 120;
const ROW_HEIGHT = 20;
/** Vertical jitter in pixels, cycled within a group so that similar replicates do not overlap. */
const OFFSETS = [0, -4, 4];

/** A dot for each sample and a bar at each group's mean, as rows of panels (Merl et al., fig. 2). */
export function drawScoresByGroup(
  { scores, groups, label }: GroupedScores,
  { document, width = FULL_WIDTH }: Canvas,
): Element[] {
  const names = [...new Set(groups)];
  const rowIndices = new Map(names.map((name, row) => [name, row]));
  const { marginLeft, y } = createRowScale(names, width * (width < NARROW_WIDTH ? 0.6 : 0.3));
  const groupCounts = new Map<string, number>();
  const indicesInGroup = groups.map((group) => {
    const position = groupCounts.get(group) ?? 0;
    groupCounts.set(group, position + 1);
    return position;
  });
  const points = scores.flatMap(({ values }, panel) =>
    groups
      .map((group, sample) => ({
        panel,
        sample,
        row: rowIndices.get(group),
        score: values[sample],
      }))
      .filter(({ score }) => Number.isFinite(score)),
  );
  const maxAbsValue =
    points.reduce((maxAbs, { score }) => Math.max(maxAbs, Math.abs(score)), 0) || 1;
  const maxPanelsPerRow = Math.max(
    1,
    Math.min(MAX_PANELS_PER_ROW, Math.floor((width - marginLeft) / MIN_PANEL_WIDTH)),
  );
  const panelsPerRow = Math.min(maxPanelsPerRow, scores.length);
  const panelWidth = (width - marginLeft) / Math.max(panelsPerRow, Math.min(2, maxPanelsPerRow));

  return Array.from({ length: Math.ceil(scores.length / maxPanelsPerRow) }, (_, rowIndex) => {
    const first = rowIndex * panelsPerRow;
    const panels = scores.slice(first, first + panelsPerRow).map((_, index) => first + index);
    const visible = points.filter(({ panel }) => panels.includes(panel));
    const position = { x: "score", y: "row", fx: "panel" };
    return drawPlot("Scores by experimental group", {
      document,
      width,
      height: names.length * ROW_HEIGHT + 66,
      marginLeft,
      marginRight: width - marginLeft - panels.length * panelWidth,
      marginTop: 26,
      marginBottom: 40,
      y: { ...y, grid: true },
      x: {
        ...AXIS_OPTIONS,
        domain: [-maxAbsValue, maxAbsValue],
        inset: 7,
        ticks: 3,
        label,
      },
      fx: { type: "band", domain: panels, paddingInner: 0.06, paddingOuter: 0.03, label: null },
      marks: [
        Plot.axisFx({
          anchor: "top",
          tickFormat: (panel: number) => truncateMiddle(scores[panel].name, panelWidth),
        }),
        Plot.frame({ stroke: "#bbbbbb" }),
        Plot.ruleX([0], { stroke: "#bbbbbb" }),
        OFFSETS.map((dy, offsetIndex) =>
          Plot.dot(
            visible.filter(({ sample }) => indicesInGroup[sample] % OFFSETS.length === offsetIndex),
            { ...position, dy, r: 3, fill: BLUE, fillOpacity: 0.65 },
          ),
        ),
        Plot.tickX(
          visible,
          Plot.groupY({ x: "mean" }, { ...position, stroke: "black", strokeWidth: 1.5 }),
        ),
      ],
    });
  });
}
