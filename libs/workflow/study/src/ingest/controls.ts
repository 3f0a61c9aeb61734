import { formatNameList } from "@metafactor/analysis";
import type { Matrix } from "@metafactor/matrix";
import { computeArtifactControls } from "@metafactor/normalize";
import { defineTask, type Ref } from "@metafactor/task";
import { formatCount, DiagnosticCollector } from "../diagnostics/diagnostics";

const DEFAULT_COMPONENT_COUNT = { experiment: 3, cohort: 4 };

/** The principal components of the control `probes`, except those confounded with `design`. */
export function computeControls(
  probes: Matrix,
  componentCount: number | undefined,
  design: Matrix | undefined,
  notes: DiagnosticCollector,
): Matrix {
  componentCount ??= DEFAULT_COMPONENT_COUNT[design ? "experiment" : "cohort"];
  const { controls, confounded } = computeArtifactControls(probes, componentCount, design);
  for (const { control, explained, term } of confounded) {
    notes.addWarning(
      `The artefact control ${control} was dropped as confounded with the design, which explains ` +
        `${Math.round(100 * explained)}% of its variance. The most correlated term is ${formatNameList([term])}.`,
    );
  }
  if (probes.rowIds.length > 0) {
    notes.addInfo(
      `${formatCount(controls.rowIds.length, "artefact control")} from ${formatCount(probes.rowIds.length, "control probe")}`,
    );
  }
  return controls;
}

interface ControlsInput {
  probes: Ref<Matrix>;
  componentCount?: number;
  design?: Ref<Matrix>;
}

export const computeControlsTask = defineTask({
  kind: "ingest.controls",
  service: "ingest",
  async run({ probes, componentCount, design }: ControlsInput, { load, save }) {
    const notes = new DiagnosticCollector();
    const designMatrix = design && (await load(design));
    const controls = computeControls(await load(probes), componentCount, designMatrix, notes);
    return {
      controls: await save(controls),
      controlCount: controls.rowIds.length,
      diagnostics: { ...notes },
    };
  },
});
