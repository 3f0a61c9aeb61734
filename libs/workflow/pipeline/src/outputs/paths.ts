export const REPORT_PATH = "report.html";
export const MODEL_PATH = "factors/model.mfm";
export const META_MODEL_PATH = "meta/model.mfm";

/** The directory for the models of all other methods. */
export const MODEL_DIRECTORY = "models";

const MAX_NAME_LENGTH = 100;
/** Windows reserves these device names, with any extension. */
const RESERVED = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

/** Sanitises `names` into file names without path separators that are unique on a case-insensitive file system. */
export function createSafeFileNames(names: string[]): string[] {
  const usedNames = new Set<string>();
  return names.map((name) => {
    const safe = name.replace(/^\.|[^\p{L}\p{N} ._+()-]/gu, "_").replace(RESERVED, "_$&");
    const stem = [...safe]
      .slice(0, /^[ -~]*$/.test(safe) ? MAX_NAME_LENGTH : MAX_NAME_LENGTH / 2)
      .join("");
    let file = stem;
    for (let copy = 2; usedNames.has(file.toLowerCase()); copy++) file = `${stem}-${copy}`;
    usedNames.add(file.toLowerCase());
    return file;
  });
}
