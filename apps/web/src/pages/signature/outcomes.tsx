import { createCountColumn, createDecimalColumn, createNumberColumn } from "@metafactor/components";
import type { RatioRow } from "@metafactor/figures";
import {
  describeRatios,
  getOutcomeTypes,
  capitalizeInitial,
  formatPercent,
  getOutcomeTerms,
  type OutcomeTerms,
} from "@metafactor/messages";
import type { JsonQueryResponse } from "../../api/types";
import { Chart } from "../../parts/chart";
import * as column from "../../parts/columns";
import { StudyLink } from "../../parts/links";
import { type Column, InteractiveTable } from "../../parts/table";

type SignatureResponse = JsonQueryResponse<"getSignature">;
type Outcome = SignatureResponse["outcomes"][number];

const createColumns = (rows: Outcome[], { event, index }: OutcomeTerms): Column<Outcome>[] => [
  {
    heading: "Study",
    getValue: ({ study }) => study,
    renderCell: ({ study, studyVersion, role, counted, note }) => (
      <div class="named">
        <StudyLink name={study} version={studyVersion} />
        <small>{[role, !counted && "not pooled", note].filter(Boolean).join(" · ")}</small>
      </div>
    ),
    fields: {
      study: ({ study }) => study,
      version: ({ studyVersion }) => studyVersion,
      role: ({ role }) => role,
      counted: ({ counted }) => String(counted),
      note: ({ note }) => note,
    },
  },
  createCountColumn("Patients", ({ patientCount }) => patientCount, true),
  createCountColumn(`${capitalizeInitial(event)}s`, ({ eventCount }) => eventCount, true),
  createNumberColumn("Coverage", ({ coverage }) => coverage, formatPercent, true),
  ...column.createRatioColumns(rows, (row) => row),
  {
    ...createDecimalColumn(index, ({ concordance }) => concordance),
    fields: { concordance: ({ concordance }) => concordance },
  },
];

/** The forest plot has only the studies in the pooled estimate. The table has all of them. */
export function SignatureOutcomes({ signature, outcomes, pooled }: SignatureResponse) {
  const rows: RatioRow[] = outcomes
    .filter(({ counted }) => counted)
    .map(({ study, hazardRatio, oddsRatio }) => ({
      name: study,
      estimate: hazardRatio ?? oddsRatio,
    }));
  const isPooled = pooled && rows.length > 1;
  if (isPooled)
    rows.push({ name: "Pooled", estimate: pooled.hazardRatio ?? pooled.oddsRatio, pooled: true });
  const heterogeneityNote = isPooled
    ? ` The pooled studies have I²\u00a0=\u00a0${formatPercent(pooled.heterogeneity)}.`
    : "";
  return (
    <>
      {rows.length > 0 && (
        <Chart
          about={signature.name}
          data={rows}
          make={(figures, data) =>
            figures.createRatioFigure(data, pooled?.oddsRatio ? "Odds" : "Hazard")
          }
        />
      )}
      <InteractiveTable
        title="Outcome in each study"
        about={signature.name}
        note={describeRatios(outcomes) + heterogeneityNote}
        empty="It has not been tested in a study with outcomes."
        rows={outcomes}
        columns={createColumns(outcomes, getOutcomeTerms(getOutcomeTypes(outcomes)))}
      />
    </>
  );
}
