import { isPlainObject, getTypeName } from "./value-types";

/**
 * Serialises `value` with sorted keys and no whitespace. Throws on any value that JSON would silently
 * change, except undefined properties, which are omitted. `path` names the value in errors.
 */
export function toCanonicalJson(value: unknown, path: string): string {
  if (value === null || typeof value === "string" || typeof value === "boolean") {
    return JSON.stringify(value);
  }
  if (typeof value === "number" && Number.isFinite(value)) return JSON.stringify(value);
  if (Array.isArray(value)) {
    const items = Array.from(value, (item, index) => toCanonicalJson(item, `${path}[${index}]`));
    return `[${items.join(",")}]`;
  }
  if (isPlainObject(value)) {
    const members = Object.keys(value)
      .filter((key) => value[key] !== undefined)
      .sort()
      .map((key) => `${JSON.stringify(key)}:${toCanonicalJson(value[key], `${path}.${key}`)}`);
    return `{${members.join(",")}}`;
  }
  const description = typeof value === "number" ? value : getTypeName(value);
  throw new TypeError(`JSON cannot hold ${path} (${description}): save it, and pass its Ref.`);
}
