// The row index that pandas records in a Parquet file's metadata.
import type { FileMetaData } from "hyparquet";
import { z } from "zod";

const ID_HEADING = /(id|gene|entrez|probe|sample|patient)$/i;

const rangeIndexSchema = z.object({
  name: z.union([z.string(), z.number()]).nullish(),
  start: z.int(),
  stop: z.int(),
  step: z.int(),
});
const pandasSchema = z.object({ index_columns: z.array(z.union([z.string(), rangeIndexSchema])) });

export interface ParquetLayout {
  /** The ids, then any further index levels, then the data columns. */
  header: string[];
  /** The number of leading columns of `header` that hold ids or annotation. At least 1. */
  indexLevelCount: number;
  /** The ids, if they are a range index, which has no stored column. */
  rangeIds?: number[];
  /**
   * Whether the index holds only row numbers and the first column could be either ids or a sample.
   */
  hasAmbiguousIds?: boolean;
}

/** Finds the id column among `names`, the file's stored columns. */
export function resolveLayout(metadata: FileMetaData, names: string[]): ParquetLayout {
  const json = metadata.key_value_metadata?.find(({ key }) => key === "pandas")?.value;
  const levels = json ? pandasSchema.parse(JSON.parse(json)).index_columns : [];
  const storedLevels = levels.filter(
    (level): level is string => typeof level === "string" && names.includes(level),
  );
  const columns = names.filter((name) => !storedLevels.includes(name));
  const getType = (column: string) => metadata.schema.find(({ name }) => name === column)?.type;
  const isText = (column: string) => getType(column) === "BYTE_ARRAY";
  const startsWithIds = isText(columns[0]) || ID_HEADING.test(columns[0]);
  const withoutIndex = { header: columns, indexLevelCount: 1 };

  // An unnamed numeric index is row numbers if an id column follows it. Otherwise it may be Entrez ids.
  if (storedLevels.length > 0) {
    const [first] = storedLevels;
    const isRowNumbers =
      storedLevels.length === 1 && first.startsWith("__index_level") && !isText(first);
    if (isRowNumbers && startsWithIds) return withoutIndex;
    return { header: [...storedLevels, ...columns], indexLevelCount: storedLevels.length };
  }

  const range = levels.find((level) => typeof level !== "string");
  if (!range) return withoutIndex;
  const { start, stop, step } = range;
  const name = String(range.name ?? "");
  if (name === "" && startsWithIds) return withoutIndex;
  const rowCount = Number(metadata.num_rows);
  // A program that filters rows may copy the metadata unchanged. pyarrow ignores such a range too.
  const isStale = Math.ceil((stop - start) / step) !== rowCount;
  if (isStale || (name === "" && start === 0 && step === 1)) {
    return { ...withoutIndex, hasAmbiguousIds: getType(columns[0]) === getType(columns[1]) };
  }
  const rangeIds = Array.from({ length: rowCount }, (_, row) => start + row * step);
  return { header: [name, ...columns], indexLevelCount: 1, rangeIds };
}
