import { inferEndpoint, type StudyDefinition } from "@metafactor/analysis";
import { formatEndpoint, type StudyEndpoint } from "@metafactor/messages";

/** Returns the endpoint of each of `studies` that has an outcome. */
export function listEndpoints(studies: StudyDefinition[]): StudyEndpoint[] {
  return studies.flatMap(({ name, outcome }) => {
    if (!outcome) return [];
    const outcomeType = outcome.favorable ? "response" : "binary";
    const endpoint = formatEndpoint(inferEndpoint(outcome), outcome);
    return { name, endpoint, ...(outcome.time === undefined && { outcomeType }) };
  });
}
