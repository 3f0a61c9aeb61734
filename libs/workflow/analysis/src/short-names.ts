import { createMultiIndexMap } from "@metafactor/matrix";

/** Maps each of `paths` to its shortest unique suffix of path segments. */
export function createShortNames(paths: string[]): Map<string, string> {
  const names = new Map<string, string>();
  const files = [...new Set(paths)].map((path) => ({
    path,
    parts: path.split(/[\\/]/).filter((part) => !/^\.{0,2}$/.test(part)),
  }));
  for (let depth = 1; names.size < files.length; depth++) {
    const suffixes = files.map(({ parts }) => parts.slice(-depth).join("/"));
    const indicesBySuffix = createMultiIndexMap(suffixes);
    files.forEach(({ path, parts }, index) => {
      const isFinal = indicesBySuffix.get(suffixes[index])!.length === 1 || depth >= parts.length;
      if (isFinal && !names.has(path)) names.set(path, suffixes[index] || path);
    });
  }
  return names;
}
