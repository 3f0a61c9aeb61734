import { WarningList, createConcordanceColumn, createCountColumn } from "@metafactor/components";
import {
  describeRatios,
  capitalizeInitial,
  getOutcomeTerms,
  type OutcomeTerms,
} from "@metafactor/messages";
import type { ProjectionResult, ProjectionRow } from "@metafactor/pipeline";
import * as column from "../../parts/columns";
import { RunStudyLink, StudyLink } from "../../parts/links";
import { SignatureList } from "../../parts/lists";
import { type Column, InteractiveTable } from "../../parts/table";
import type { RunResponse } from "./run";

const createColumns = (
  studies: RunResponse["studies"],
  rows: ProjectionRow[],
  terms: OutcomeTerms,
): Column<ProjectionRow>[] => [
  {
    heading: "Study",
    getValue: ({ study }) => study,
    renderCell: ({ study, studyVersion, note }) => (
      <div class="named">
        {/* A stored result may lack `studyVersion`. */}
        {studyVersion ? (
          <StudyLink name={study} version={studyVersion} />
        ) : (
          <RunStudyLink name={study} studies={studies} />
        )}
        <small>{note}</small>
      </div>
    ),
    fields: {
      study: ({ study }) => study,
      version: ({ studyVersion }) => studyVersion,
      note: ({ note }) => note,
    },
  },
  { heading: "Model", getValue: ({ model }) => model },
  createCountColumn("Patients", ({ risk }) => risk?.patients, true),
  createCountColumn(`${capitalizeInitial(terms.event)}s`, ({ risk }) => risk?.events, true),
  {
    ...createConcordanceColumn<ProjectionRow>(terms.index, ({ risk }) => risk?.concordance),
    minor: true,
  },
  ...column.createRatioColumns(rows, ({ risk }) => risk),
];

/** Renders the results of `project-stored`, which applies another run's models to stored studies. */
export function ProjectionResults({
  status: { runId, name },
  studies,
  warnings,
  headlines,
}: RunResponse) {
  const { projections } = headlines as ProjectionResult["headlines"];
  const results = projections.flatMap(({ risk }) => (risk?.patients ? risk : []));
  const terms = getOutcomeTerms(results);
  return (
    <>
      <WarningList isCollapsible sentences={warnings} />
      <InteractiveTable
        title="The models in each stored study"
        about={name}
        note={`${column.describeIndex(terms)} ${describeRatios(results)}`}
        rows={projections}
        columns={createColumns(studies, projections, terms)}
      />
      <SignatureList title="Signatures and factors" about={name} request={{ run: runId }} />
    </>
  );
}
