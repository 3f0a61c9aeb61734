/** Formats NAME@VERSION, the immutable reference to a stored study. */
export function formatStudyVersion({ name, version }: { name: string; version: string }): string {
  return `${name}@${version}`;
}

/** Formats NAME@VERSION for the parallel arrays `names` and `versions` of a query response. */
export function formatStudyVersions(names: string[], versions: string[]): string[] {
  return names.map((name, index) => formatStudyVersion({ name, version: versions[index] }));
}
