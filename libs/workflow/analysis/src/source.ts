/** The maximum number of problems reported for one analysis. Further problems are not formatted. */
export const MAX_PROBLEMS = 100;

/**
 * Keys and list indices from the root of the analysis file, such as `["studies", "a", "outcome"]`.
 */
export type KeyPath = (string | number)[];

/** The analysis file's name, and the line of each of its keys. */
export interface SourceMap {
  name: string;
  lines: Record<string, number>;
}

export function serializeKeyPath(path: readonly PropertyKey[]): string {
  return JSON.stringify(path.map(String));
}

/** Returns the location of the key at `path` or, if it is absent, of its nearest ancestor. */
export function locateKey(
  { name, lines }: SourceMap,
  path: readonly PropertyKey[],
): { file: string; line: number } {
  for (let depth = path.length; depth >= 0; depth--) {
    const line = lines[serializeKeyPath(path.slice(0, depth))];
    if (line) return { file: name, line };
  }
  return { file: name, line: 1 };
}
