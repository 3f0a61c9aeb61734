import type { OutcomeType } from "@metafactor/evaluation";
import { formatList } from "./format";
import { getOutcomeTerms, type OutcomeTerms } from "./outcome-terms";

/** Runs that were stored by release 0.1.0 have no `endpoint`. */
export interface StudyEndpoint {
  name: string;
  endpoint?: string;
  /** Set only for a binary outcome. */
  outcomeType?: OutcomeType;
}

const SURVIVAL_NAMES = new Map([
  ["death", "overall survival"],
  ["death from the disease", "disease-specific survival"],
  ["metastasis", "metastasis-free survival"],
  ["progression", "progression-free survival"],
  ["relapse", "relapse-free survival"],
]);

/** `eventKind` is, for example, `relapse`. If it is null, the result names the `event` column. */
export function formatEndpoint(
  eventKind: string | null,
  { event, time }: { event: string; time?: string | string[] },
): string {
  if (eventKind === null)
    return `${time === undefined ? "" : "time to "}the event in column "${event}"`;
  return (time === undefined ? undefined : SURVIVAL_NAMES.get(eventKind)) ?? eventKind;
}

export function getEndpoint(studies: StudyEndpoint[], study: string): string | undefined {
  return studies.find(({ name }) => name === study)?.endpoint;
}

/** The terms that apply to the outcomes of all of `studyNames`. */
export function getStudyTerms(studies: StudyEndpoint[], studyNames: string[]): OutcomeTerms {
  return getOutcomeTerms(studies.filter(({ name }) => studyNames.includes(name)));
}

/** Returns the endpoint that all of `studyNames` have in common, or undefined if they differ. */
export function getCommonEndpoint(
  studies: StudyEndpoint[],
  studyNames: string[],
): string | undefined {
  const endpoints = new Set(studyNames.map((name) => getEndpoint(studies, name)));
  return endpoints.size === 1 ? [...endpoints][0] : undefined;
}

/** Appends the endpoint of `study` to `label`, as in `label (overall survival)`. */
export function appendEndpoint(studies: StudyEndpoint[], study: string, label = study): string {
  const endpoint = getEndpoint(studies, study);
  return endpoint ? `${label} (${endpoint})` : label;
}

/** Returns a sentence that names the endpoint of each of `studyNames`, or null if none has one. */
export function describeEndpoints(studies: StudyEndpoint[], studyNames: string[]): string | null {
  const groups = Map.groupBy(studyNames, (name) => getEndpoint(studies, name));
  const endpoints = [...groups].flatMap(([endpoint, names]) =>
    endpoint ? { endpoint, names: formatList(names, Infinity) } : [],
  );
  if (endpoints.length === 0) return null;
  if (endpoints.length === 1)
    return `The endpoint of ${endpoints[0].names} is ${endpoints[0].endpoint}.`;
  return `The endpoints differ: ${endpoints.map(({ endpoint, names }) => `${endpoint} (${names})`).join("; ")}.`;
}
