import { createCountColumn } from "@metafactor/components";
import { formatInteger } from "@metafactor/messages";
import { useEffect, useState } from "preact/hooks";
import { watchRun } from "../../api/client";
import type { RunProgress, RunStatus } from "../../api/types";
import { formatDuration } from "../../parts/indicators";
import { type Column, InteractiveTable } from "../../parts/table";

type Stage = RunProgress["stages"][number];

const columns: Column<Stage>[] = [
  { heading: "Stage", getValue: ({ name }) => name },
  {
    heading: "Tasks",
    getValue: ({ finished }) => finished,
    renderCell: ({ name, finished, submitted }) => (
      <span class="tasks">
        <progress
          aria-label={name}
          value={finished}
          max={submitted}
          class={finished === submitted ? "done" : undefined}
        />
        <span>
          {formatInteger(finished)} of {formatInteger(submitted)}
        </span>
      </span>
    ),
    fields: { finished: ({ finished }) => finished, submitted: ({ submitted }) => submitted },
  },
  createCountColumn("Reused", ({ reused }) => reused, true),
  {
    heading: "Time",
    getValue: ({ wallSeconds }) => wallSeconds,
    renderCell: ({ wallSeconds }) => formatDuration(wallSeconds),
    fields: { seconds: ({ wallSeconds }) => wallSeconds },
    kind: "number",
  },
];

export function StageTable({
  progress,
  about,
  note,
}: {
  progress: RunProgress | null;
  about: string;
  note?: string;
}) {
  return (
    <InteractiveTable
      title="Stages"
      about={about}
      note={note}
      empty="No task has begun."
      rows={progress?.stages ?? []}
      columns={columns}
    />
  );
}

/** `onChange` is called when the run may no longer be running. */
export function LiveProgress({ status, onChange }: { status: RunStatus; onChange: () => void }) {
  const [progress, setProgress] = useState(status.progress);

  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    async function follow(): Promise<void> {
      // Stream errors are ignored: `onChange` reloads the run's state, which reports any failure.
      while (!signal.aborted) {
        await watchRun(status.runId, signal, setProgress).catch(() => {});
        if (!signal.aborted) onChange();
        await new Promise((resolve) => setTimeout(resolve, 2000));
      }
    }
    void follow();
    return () => controller.abort();
  }, [status.runId]);

  return (
    <StageTable
      about={status.name}
      progress={progress}
      note="A stage adds tasks until its chains have converged. The run continues if you leave this page."
    />
  );
}
