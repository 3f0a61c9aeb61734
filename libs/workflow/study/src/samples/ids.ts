import { formatNameList } from "@metafactor/analysis";
import type { TextTable } from "@metafactor/formats";
import { createIndexMap } from "@metafactor/matrix";
import { throwIfErrors, type SourceLocation } from "../diagnostics/problems";

/** Empty ids are ignored. */
export function requireUniqueIds(ids: string[], locateId: (index: number) => SourceLocation): void {
  const first = new Map<string, number>();
  throwIfErrors(
    ids.flatMap((id, index) => {
      const earlier = first.get(id);
      if (earlier === undefined) first.set(id, index);
      if (earlier === undefined || id === "") return [];
      const [location, earlierLocation] = [locateId(index), locateId(earlier)];
      const earlierText =
        location.line === earlierLocation.line
          ? `in column ${earlierLocation.column}`
          : `on line ${earlierLocation.line}`;
      return {
        ...location,
        message: `The id ${formatNameList([id])} is also ${earlierText}.`,
        remedy: "Give each sample a unique id, or remove the duplicate.",
      };
    }),
  );
}

/**
 * The index of each id in `others`, or −1. Ids that R or a spreadsheet has reformatted, or that
 * differ in letter case, match if the match is one-to-one.
 */
export function matchIds(ids: string[], others: string[]): number[] {
  const exact = createIndexMap(others);
  const [idIndices, otherIndices] = [ids, others].map((side) => {
    const groups = new Map<string, number>();
    side.forEach((id, index) =>
      groups.set(toLooseKey(id), groups.has(toLooseKey(id)) ? -1 : index),
    );
    return groups;
  });
  return ids.map((id) => {
    if (id === "") return -1;
    const loose =
      idIndices.get(toLooseKey(id)) === -1 ? -1 : (otherIndices.get(toLooseKey(id)) ?? -1);
    return (
      exact.get(id) ?? (loose >= 0 && hasCompatiblePunctuation(id, others[loose]) ? loose : -1)
    );
  });
}

/** Whether over half of the shorter list's ids match. */
export function hasMajorityMatch(ids: string[], others: string[]): boolean {
  const matches = matchIds(ids, others).filter((index) => index >= 0);
  return 2 * matches.length > Math.min(ids.length, others.length);
}

/** Detects the column of row numbers that R's `write.csv` adds by default. */
export function startsWithRowNumbers({ header, rows }: TextTable): boolean {
  return header[0] === "" && rows.every(([cell], row) => cell === String(row + 1));
}

const PUNCTUATION = /[^\p{L}\p{N}]/gu;

function normalizeId(id: string): string {
  return id
    .normalize()
    .replace(/^X(?=[\d._])/, "")
    .replace(/^0+(?=\d+$)/, "")
    .toLowerCase();
}

function toLooseKey(id: string): string {
  return normalizeId(id).replace(PUNCTUATION, ".");
}

/**
 * R replaces any punctuation with `.`, which matches anything. Other punctuation must agree (`ER+`,
 * `ER-`).
 */
function hasCompatiblePunctuation(a: string, b: string): boolean {
  const [first, second] = [a, b].map(
    (id) => normalizeId(id).replace(/[_ ]/g, "-").match(PUNCTUATION) ?? [],
  );
  return first.every(
    (sign, index) => sign === second[index] || sign === "." || second[index] === ".",
  );
}
