import type { AnalysisIssue, AnalysisOutline } from "./cross-references";

/** Checks each study's `outcome.favorable`. */
export function checkOutcomeDirections({ studies }: AnalysisOutline): AnalysisIssue[] {
  const serializeEvent = ({ event, eventValue = [] }: { event?: unknown; eventValue?: unknown }) =>
    JSON.stringify([event, eventValue].flat()).toLowerCase();
  const favorableStudies = studies.filter(({ outcome }) => outcome?.favorable === true);
  return studies.flatMap(({ name, outcome }) => {
    const path = ["studies", name, "outcome"];
    if (outcome?.favorable === true && outcome.time !== undefined) {
      return {
        path: [...path, "favorable"],
        message: "`favorable: true` applies only to a binary outcome, and this one has a `time`.",
        remedy: "Remove `favorable`, or remove `time` and `unit`.",
      };
    }
    if (!outcome || outcome.favorable !== undefined || outcome.time !== undefined) return [];
    // An omitted key would reverse this study's outcome against the other's.
    const other = favorableStudies.find(
      (study) => serializeEvent(study.outcome!) === serializeEvent(outcome),
    );
    if (!other) return [];
    return {
      path,
      message: `The study "${other.name}" has the same \`event\` with \`favorable: true\`, and "${name}" has no \`favorable\`.`,
      remedy: "Add `favorable: true`, or `favorable: false` if the event is unfavourable here.",
    };
  });
}
