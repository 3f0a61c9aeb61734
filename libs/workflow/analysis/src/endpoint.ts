import type { OutcomeDefinition } from "./analysis";

/**
 * Endpoint patterns in priority order: the first match wins, so `disease_free_survival` is relapse.
 */
const ENDPOINT_PATTERNS: [string, RegExp][] = [
  ["metastasis", /metasta|distant|\b(dmfs|mfs|drfs|ddfs|dm|mets?)\b/],
  ["progression", /progress|\b(pfs|pfi|ttp)\b/],
  ["relapse", /relaps|recur|disease ?free|\b(rfs|rfi|dfs|dfi)\b/],
  ["death from the disease", /specific|\b(of|from) (\w+ )?(disease|cancer)|\b(dss|css|bcss|dod)\b/],
  ["death", /death|dead|died|deceased|vital|overall|\bos\b/],
];

/**
 * Returns the outcome's `endpoint`, or infers it from `eventValue` and the column names. Null if
 * those are generic, such as `status` or `event`.
 */
export function inferEndpoint({
  endpoint,
  eventValue = [],
  event,
  time = "",
  favorable,
}: OutcomeDefinition): string | null {
  // The patterns name unfavourable events.
  if (favorable) return endpoint?.toLowerCase() ?? "response";
  if (endpoint !== undefined) {
    const declared = endpoint.toLowerCase();
    // Keep a multi-word endpoint verbatim, since it may be more specific, such as "local relapse".
    return /^\S+$/.test(declared) ? (matchEndpoint(declared) ?? declared) : declared;
  }
  return matchEndpoint([...eventValue, event].join(" ")) ?? matchEndpoint([time].flat()[0]);
}

function matchEndpoint(name: string): string | null {
  const words = name.toLowerCase().replace(/[^a-z]+/g, " ");
  return ENDPOINT_PATTERNS.find(([, pattern]) => pattern.test(words))?.[0] ?? null;
}
