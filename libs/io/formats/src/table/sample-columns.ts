// Array software exports several columns for each sample. Only the signal column is expression.

/** Matches a quantity's name as a whole heading, or as its prefix or suffix beside a sample id. */
function createQuantityPattern(...names: string[]): RegExp {
  const name = `(?:(?:mas5|chp)-)?(?:${names.join("|").replaceAll(" ", "[\\s._-]?")})`;
  // R, readr and pandas make a repeated heading unique with a counter: `.1`, `...3`, `_1`.
  const counter = String.raw`(?:[\s._]{1,3}\d{1,6})?`;
  const separator = String.raw`[\s.:_-]{1,3}`;
  return new RegExp(`(?:^|${separator})${name}${counter}$|^${name}${separator}`, "i");
}

const P_VALUE = "p val(?:ue)?s?";

/** Quantity names of GenomeStudio, MAS 5, Expression Console and GEO that are never sample ids. */
const COMPANION = createQuantityPattern(
  `(?:detection |diff |dabg )?${P_VALUE}`,
  "detection (?:p|score|call)",
  "(?:abs|absolute|pa|pma|present) call",
  "(?:avg )?n beads",
  "bead (?:count|std(?: err| dev|ev)?)",
  "(?:std|standard) err(?:or)?",
  "n arrays",
  "array stdev",
  "(?:min|max) signal",
  "diff score",
  "stat pairs(?: used)?",
);

/** Words that may also be part of a sample id (`P1_SD`, for stable disease) or a gene symbol. */
const AMBIGUOUS_COMPANIONS = ["detection", "call", "flags?", "se", "sd|st(?:d )?dev"].map((name) =>
  createQuantityPattern(name),
);

const GENOME_STUDIO_SIGNAL = createQuantityPattern("avg signal");
const SIGNAL = createQuantityPattern("(?:avg |raw )?(?:signal|intensity)", "value");

export interface SampleColumns {
  /** Header indices of the samples. */
  indices: number[];
  sampleIds: string[];
  /** Headings of the candidates that are not samples. */
  ignoredColumns: string[];
}

/** Separates the samples among `candidates`, which are header indices, from their companion columns. */
export function selectSampleColumns(header: string[], candidates: number[]): SampleColumns {
  const getSampleId = (index: number) => header[index].replace(SIGNAL, "");
  let indices = candidates.filter((index) => !COMPANION.test(header[index]));

  const signals = indices.filter(
    (index) => !AMBIGUOUS_COMPANIONS.some((pattern) => pattern.test(header[index])),
  );
  const signalIds = new Set(signals.map(getSampleId));
  for (const pattern of AMBIGUOUS_COMPANIONS) {
    // An ambiguous word marks a companion only if every sample has exactly one such column.
    const matches = new Set(indices.filter((index) => pattern.test(header[index])));
    const isPaired = [...matches].every((index) => {
      const sampleId = header[index].replace(pattern, "");
      if (sampleId !== "") return signalIds.has(sampleId);
      // A heading without a sample id belongs to the column before it. `SE_1`, `SE_2` are samples.
      return signals.length > 1 && !matches.has(index - 1) && !/_\d+$/.test(header[index]);
    });
    if (isPaired && matches.size === signals.length) {
      indices = indices.filter((index) => !matches.has(index));
    }
  }
  if (indices.length === candidates.length) {
    return { indices, sampleIds: indices.map((index) => header[index]), ignoredColumns: [] };
  }

  // In a GenomeStudio export, every other column is probe annotation, and some of it is numeric.
  const averages = indices.filter((index) => GENOME_STUDIO_SIGNAL.test(header[index]));
  if (averages.length > 0) indices = averages;
  const hasQuantityNames = indices.every(
    (index) => SIGNAL.test(header[index]) && getSampleId(index) !== "",
  );
  const selected = new Set(indices);
  return {
    indices,
    sampleIds: indices.map((index) => (hasQuantityNames ? getSampleId(index) : header[index])),
    ignoredColumns: candidates
      .filter((index) => !selected.has(index))
      .map((index) => header[index]),
  };
}
