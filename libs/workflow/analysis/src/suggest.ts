import { distance } from "fastest-levenshtein";

/** Edit distance is quadratic in length, so longer names get no suggestion. */
const MAX_NAME_LENGTH = 200;

/**
 * Returns the element of `known` with the smallest edit distance to `name`, if it is a plausible
 * typo.
 */
export function findNearestName(name: string, known: readonly string[]): string | undefined {
  if (name.length > MAX_NAME_LENGTH) return undefined;
  let best: string | undefined;
  let minDistance = Math.max(2, Math.floor(name.length / 3)) + 1;
  for (const candidate of known) {
    // The difference in length is a lower bound of the distance.
    if (Math.abs(candidate.length - name.length) >= minDistance) continue;
    const editDistance = distance(name.toLowerCase(), candidate.toLowerCase());
    if (editDistance < minDistance && editDistance < name.length)
      [best, minDistance] = [candidate, editDistance];
  }
  return best;
}

/** Formats the first `maxCount` names in quotes, followed by the number omitted. */
export function formatNameList(names: readonly string[], maxCount = 5): string {
  const quotedNames = names.slice(0, maxCount).map((name) => JSON.stringify(name.slice(0, 80)));
  return (
    quotedNames.join(", ") + (names.length > maxCount ? ` and ${names.length - maxCount} more` : "")
  );
}

/** Returns a remedy for an unknown `name`: the nearest of `known`, or a list of them. */
export function formatSuggestion(name: string, known: readonly string[]): string {
  const match = findNearestName(name, known);
  if (match !== undefined) return `Did you mean ${formatNameList([match])}?`;
  return known.length > 0 ? `Use one of ${formatNameList(known, 15)}.` : "Remove it.";
}
