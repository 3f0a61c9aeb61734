import { createCountColumn } from "@metafactor/components";
import { formatInteger } from "@metafactor/messages";
import { useQuery } from "../../api/use-load";
import { StudyTable } from "../../parts/lists";
import { SummaryStatistics } from "../../parts/page";
import { LoadBoundary } from "../../parts/load-states";
import { InteractiveTable } from "../../parts/table";
import { StageTable } from "./progress";
import type { RunResponse } from "./run";

export function RunProvenance({ status: { runId, name: about, version, progress } }: RunResponse) {
  return (
    <LoadBoundary load={useQuery("getProvenance", { run: runId })}>
      {({ seed, inputs, studies, settings, tasks }) => (
        <>
          <SummaryStatistics
            facts={[
              { name: "Release", value: version },
              seed !== null && { name: "Seed", value: seed },
              progress && {
                name: "Tasks computed",
                value: formatInteger(progress.computed),
                note: `and ${formatInteger(progress.reused)} reused`,
              },
            ]}
          />
          <InteractiveTable
            title="Input files"
            about={about}
            empty="It read only stored studies."
            rows={inputs}
            columns={[
              { heading: "File", getValue: ({ file }) => file, kind: "code" },
              { heading: "SHA-256", getValue: ({ sha256 }) => sha256, kind: "code" },
            ]}
          />
          <StudyTable title="Studies" about={about} rows={studies} />
          <InteractiveTable
            title="Settings"
            about={about}
            note="With every default filled in."
            rows={settings}
            columns={[
              { heading: "Setting", getValue: ({ path }) => path, kind: "code" },
              { heading: "Value", getValue: ({ value }) => JSON.stringify(value), kind: "code" },
            ]}
          />
          <InteractiveTable<(typeof tasks)[number]>
            title="Methods"
            about={about}
            note="A task's version is a hash of its code and dependencies."
            rows={tasks}
            columns={[
              { heading: "Task", getValue: ({ kind }) => kind },
              { heading: "Version", getValue: ({ version }) => String(version), kind: "code" },
              createCountColumn("Count", ({ count }) => count),
            ]}
          />
          <StageTable about={about} progress={progress} />
        </>
      )}
    </LoadBoundary>
  );
}
