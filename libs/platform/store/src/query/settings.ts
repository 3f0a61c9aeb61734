import { isPlainObject } from "@metafactor/task";

export interface SettingEntry {
  path: string;
  valueJson: string;
}

/**
 * Returns an entry for each leaf of `value`. Array items are keyed by name if all have a unique
 * one.
 */
export function flattenSettings(value: unknown, path = ""): SettingEntry[] {
  const entries = isPlainObject(value) ? Object.entries(value) : getNamedItems(value);
  if (!entries?.length) return [{ path, valueJson: JSON.stringify(value) }];
  return entries.flatMap(([key, item]) => flattenSettings(item, path ? `${path}.${key}` : key));
}

function getNamedItems(items: unknown): [string, unknown][] | undefined {
  if (!Array.isArray(items) || !items.every(isPlainObject)) return undefined;
  const key = ["name", "study"].find((key) => {
    const names = items.map((item) => item[key]).filter((name) => typeof name === "string");
    return new Set(names).size === items.length;
  });
  return key === undefined
    ? undefined
    : items.map(({ [key]: name, ...rest }) => [name as string, rest]);
}
