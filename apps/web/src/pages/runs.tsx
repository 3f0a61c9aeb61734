import { useLocation } from "preact-iso/router";
import { RunList } from "../parts/lists";
import { QueryParameterSelector, PageLayout } from "../parts/page";
import { NewAnalysisLink } from "./home";

const states: [string, string][] = [
  ["", "All"],
  ["running", "Running"],
  ["finished", "Finished"],
  ["failed", "Failed"],
];

export function RunsPage() {
  const { state } = useLocation().query;
  return (
    <PageLayout
      title="Runs"
      lead="Every analysis that was started, from here or from the command line."
      actions={<NewAnalysisLink />}
    >
      <QueryParameterSelector label="State" name="state" choices={states} />
      <RunList
        title="Runs, the latest first"
        request={{ state }}
        empty={state ? "No run is in this state." : "Nothing has been run yet."}
      />
    </PageLayout>
  );
}
