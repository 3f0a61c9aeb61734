import { createLimitError, type InputLimits } from "../limits";
import { createTextTable } from "../table/tables";
import type { TextTable } from "../types";

/** A sample's GEO attributes, without the `!Sample_` prefix. Names may repeat. */
export type SampleAttributes = [name: string, value: string][];

const RETAINED_ATTRIBUTES =
  /^(title|description|platform_id|(source_name|characteristics|label)_ch\d)$/;

export function isRetainedAttribute(name: string): boolean {
  return RETAINED_ATTRIBUTES.test(name);
}

/**
 * Builds a sample table. Characteristics are matched by key, since their order varies by sample.
 */
export function buildGeoSampleTable(
  file: string,
  samples: { id: string; attributes: SampleAttributes }[],
  limits: InputLimits,
  line: number,
): TextTable {
  const headings = new Map<string, string>();
  const records = samples.map(({ attributes }) => {
    const record = new Map<string, string>();
    for (const [heading, value] of attributes.flatMap(parseFields)) {
      const key = heading.toLowerCase();
      if (!headings.has(key)) headings.set(key, heading);
      const previous = record.get(key);
      record.set(key, previous && previous !== value ? `${previous}; ${value}` : value);
    }
    return record;
  });
  if (headings.size * samples.length > limits.tableCells)
    throw createLimitError(limits, "tableCells", file, line);
  const keys = [...headings.keys()];
  const rows = samples.map(({ id }, index) => [
    id,
    ...keys.map((key) => records[index].get(key) ?? ""),
  ]);
  return createTextTable(file, ["geo_accession", ...headings.values()], rows, line);
}

function parseFields([name, value]: SampleAttributes[number]): SampleAttributes {
  if (value === "") return [];
  const channel = /_ch[2-9]$/.exec(name)?.[0] ?? "";
  if (!name.startsWith("characteristics") || !value.includes(":"))
    return [[name.replace(/_ch1$/, ""), value]];
  // Older series put several `key: value` pairs in one cell.
  const parts = value.split(";").filter((part) => part.trim() !== "");
  const pairs = parts.every((part) => /: /.test(part)) ? parts : [value];
  return pairs.map((pair) => {
    // A key may contain a colon, as in `status (1:dead): 1`.
    const valueStart =
      /^(?:[^:(]|\([^()]*\))*:/.exec(pair.slice(0, 1000))?.[0].length ?? pair.indexOf(":") + 1;
    return [pair.slice(0, valueStart - 1).trim() + channel, pair.slice(valueStart).trim()];
  });
}
