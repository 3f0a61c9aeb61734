import { BulletList, createCountColumn, createTextColumn } from "@metafactor/components";
import {
  capitalizeInitial,
  formatInteger,
  getOutcomeTerms,
  MISSING_VALUE_TEXT,
} from "@metafactor/messages";
import { createFractionColumn } from "../outcome-panels";
import { ReportTable } from "../page";
import type { ReportData, ReportStudy } from "../types";

export function StudiesSection(data: ReportData) {
  const validationCohorts = [
    ...(data.validations ?? []),
    ...(data.appraisals ?? []).flatMap(({ test, cohorts }) => (test === "external" ? cohorts : [])),
  ];
  const listRoles = ({ name }: ReportStudy) =>
    [
      data.experiments?.some(({ study }) => study === name) && "experiment",
      (data.factors?.pooled?.studies ?? [data.factors?.study]).includes(name) && "training",
      validationCohorts.some(({ study }) => study === name) && "validation",
      data.meta?.studies.some((study) => study.name === name) && "pooled",
    ].filter(Boolean);
  const notes = data.studies.flatMap(({ name, dropped, warnings }) => {
    const reasons = dropped.map(({ reason, count }) => `${formatInteger(count)} ${reason}`);
    const sentences = [
      ...(reasons.length > 0 ? [`Features excluded: ${reasons.join("; ")}.`] : []),
      ...warnings,
    ];
    return sentences.length > 0 ? [[<b>{name}. </b>, sentences.join(" ")]] : [];
  });
  const { event } = getOutcomeTerms(data.studies.filter(({ outcome }) => outcome));
  const events = `${capitalizeInitial(event)}s`;
  const isMixed =
    event === "event" && data.studies.some((study) => study.outcomeType === "response");
  return (
    <>
      <ReportTable<ReportStudy>
        title="The studies as they were analysed"
        note={`${events} are counted among the patients whose outcome is known${isMixed ? "; for a favourable outcome, they are the responders" : ""}. Artefact controls are principal components of the control probes.`}
        rows={data.studies}
        columns={[
          createTextColumn("Study", ({ name }) => name),
          createTextColumn("Role", (study) => listRoles(study).join(", ")),
          createTextColumn("Endpoint", ({ endpoint }) => endpoint),
          createCountColumn("Samples", ({ samples }) => samples),
          {
            heading: `${events} / patients`,
            kind: "number",
            renderCell: ({ outcome }) =>
              outcome
                ? `${formatInteger(outcome.events)} / ${formatInteger(outcome.known)}`
                : MISSING_VALUE_TEXT,
          },
          createFractionColumn("Features used / read", ({ rows, features }) => [rows, features]),
          createCountColumn("Missing values imputed", ({ gaps }) => gaps),
          createCountColumn("Artefact controls", ({ controls }) => controls),
        ]}
      />
      <BulletList class="notes" items={notes} />
    </>
  );
}
