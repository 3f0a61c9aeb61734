import { formatList } from "@metafactor/messages";

/** Nested sentences. `prose` omits the falsy items. */
export type SentenceList = (string | false | null | undefined | SentenceList)[];

export function joinSentences(sentences: SentenceList): string {
  return sentences
    .map((part) => (Array.isArray(part) ? joinSentences(part) : part))
    .filter(Boolean)
    .join(" ");
}

/** Formats `items` as a list without truncation. */
export function formatFullList(items: readonly string[]): string {
  return formatList(items, Infinity);
}

/** Formats the range of `values`: `4`, or `350 to 1,850`. */
export function formatRange(values: number[]): string {
  const ends = new Set([Math.min(...values), Math.max(...values)]);
  return [...ends].map((value) => value.toLocaleString("en")).join(" to ");
}

/** Returns one sentence for each group of `studies` that have the same clause. */
export function describeByStudy<Study extends { name: string }>(
  studies: Study[],
  getClause: (study: Study) => string | false | undefined,
): SentenceList {
  const clauses = studies.map(getClause);
  return [...new Set(clauses)].map((clause) => {
    const names = studies.filter((_, index) => clauses[index] === clause).map(({ name }) => name);
    return clause && `In ${formatFullList(names)}, ${clause}.`;
  });
}
