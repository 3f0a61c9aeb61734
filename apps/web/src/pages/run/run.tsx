import type { Problem } from "@metafactor/errors";
import { useRoute } from "preact-iso/router";
import { useContext } from "preact/hooks";
import { sendQuery, cancelRun } from "../../api/client";
import { SessionContext } from "../../api/session";
import type { JsonQueryResponse, RunStatus } from "../../api/types";
import { useAction } from "../../api/use-action";
import { useLoad } from "../../api/use-load";
import {
  formatDuration,
  getElapsedSeconds,
  RunStateBadge,
  Timestamp,
} from "../../parts/indicators";
import { PageLayout } from "../../parts/page";
import { EmptyState, ErrorState, LoadBoundary, ProblemList } from "../../parts/load-states";
import { RunComparison } from "./compare";
import { ResultFileList } from "./files";
import { RunResults } from "./results";
import { LiveProgress, StageTable } from "./progress";
import { RunProvenance } from "./provenance";

export type RunResponse = JsonQueryResponse<"getRun">;

const tabs = [
  { path: "", name: "Findings", View: RunResults },
  { path: "files", name: "Files", View: ResultFileList },
  { path: "provenance", name: "Provenance", View: RunProvenance },
  { path: "compare", name: "Compare", View: RunComparison },
];

export function RunPage() {
  const { id, tab = "" } = useRoute().params;
  // An interrupted run is polled, because repeating its command resumes it.
  const run = useLoad(
    `run ${id}`,
    () => sendQuery("getRun", { run: id }),
    ({ status }) => status.state === "interrupted",
  );
  return (
    <LoadBoundary title="Run" load={run}>
      {(response) => <RunDetails run={response} tab={tab} reload={run.reload} />}
    </LoadBoundary>
  );
}

function RunDetails({ run, tab, reload }: { run: RunResponse; tab: string; reload: () => void }) {
  const { status } = run;
  const { runId, name, state } = status;
  const { write } = useContext(SessionContext);
  const cancel = useAction(() => cancelRun(runId).then(reload));
  const seconds = getElapsedSeconds(status);

  const lead = (
    <>
      <span role="status">
        <RunStateBadge state={state} />
      </span>{" "}
      Started on <Timestamp time={status.createdAt} />
      {seconds !== null && `, and ran for ${formatDuration(seconds)}`}.
    </>
  );
  const actions = run.files.some(({ path }) => path === "report.html") ? (
    // `target` forces a full page load, because the report page has its own content security policy.
    <a class="button primary" href={`/runs/${runId}/report`} target="_top">
      Read the report
    </a>
  ) : (
    write &&
    seconds === null && (
      <button class="danger" aria-busy={cancel.busy} onClick={cancel.start}>
        Cancel the run
      </button>
    )
  );
  const { View } = tabs.find(({ path }) => path === tab) ?? tabs[0];
  return (
    <PageLayout
      eyebrow={
        <>
          Run <code>{runId}</code>
        </>
      }
      title={name}
      lead={lead}
      actions={actions}
    >
      <ErrorState error={cancel.error} />
      {state === "finished" ? (
        <>
          <nav class="tabs" aria-label="Parts of the run">
            {tabs.map((item) => (
              <a
                href={`/runs/${runId}${item.path && `/${item.path}`}`}
                aria-current={item.View === View ? "page" : undefined}
              >
                {item.name}
              </a>
            ))}
          </nav>
          <View {...run} />
        </>
      ) : state === "running" ? (
        <LiveProgress status={status} onChange={reload} />
      ) : (
        <Stopped {...status} />
      )}
    </PageLayout>
  );
}

function getProblems(failure: RunStatus["failure"]): Problem[] {
  return (failure?.problems ?? []).map((problem) => ({
    message: problem.message ?? "",
    remedy: problem.remedy ?? undefined,
    file: problem.file ?? undefined,
    line: problem.line ?? undefined,
    column: problem.columnName ?? problem.columnNumber ?? undefined,
  }));
}

function Stopped({ state, failure, progress, name }: RunStatus) {
  return (
    <>
      {state === "failed" ? (
        <ProblemList title="The run failed" problems={getProblems(failure)} />
      ) : (
        <EmptyState>
          {state === "cancelled"
            ? "The run was cancelled."
            : "The command that started this run has stopped."}{" "}
          Its finished tasks are kept, so the same analysis will resume from here.
        </EmptyState>
      )}
      {progress && <StageTable about={name} progress={progress} />}
    </>
  );
}
