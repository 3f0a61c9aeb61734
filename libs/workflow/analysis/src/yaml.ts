import { createInputError } from "@metafactor/errors";
import { isAlias, isMap, isNode, isScalar, isSeq } from "yaml";
import { serializeKeyPath, type KeyPath, type SourceMap } from "./source";
import { parseYamlSyntax } from "./yaml-syntax";

const MAX_CHARACTERS = 100_000;
/** Counted after alias expansion, which can grow exponentially. */
const MAX_VALUES = 20_000;
const MAX_DEPTH = 20;
/** The sum, over all values with aliases expanded, of the lengths of the key path and the text. */
const MAX_EXPANDED_CHARACTERS = 4_000_000;

/** Each mapping's entries, in the file's order. */
const orderedEntries = new WeakMap<object, Map<string, unknown>>();

export function coerceToMap(value: unknown): unknown {
  return (typeof value === "object" && value !== null && orderedEntries.get(value)) || value;
}

export function coerceToText(value: unknown): unknown {
  return typeof value === "number" || typeof value === "boolean" ? String(value) : value;
}

/** Parses `text` to plain values, and records the line of every key and list item. */
export function readYaml(name: string, text: string): { value: unknown; source: SourceMap } {
  const createSizeError = (line?: number) =>
    createInputError({
      file: name,
      line,
      message: `An analysis file holds at most ${MAX_CHARACTERS} characters and ${MAX_VALUES} values, ${MAX_DEPTH} levels deep.`,
      remedy: "Check that this is the analysis file, and keep data in files of their own.",
    });
  if (text.length > MAX_CHARACTERS) throw createSizeError();

  const { document, aliasTargets, lineCounter } = parseYamlSyntax(
    name,
    text,
    MAX_DEPTH,
    createSizeError,
  );
  const source: SourceMap = { name, lines: {} };
  let valueCount = 0;
  let expandedCharacters = 0;

  function convertNode(node: unknown, path: KeyPath, locationNode: unknown = node): unknown {
    const line = lineCounter.linePos((isNode(locationNode) && locationNode.range?.[0]) || 0).line;
    if (++valueCount > MAX_VALUES || path.length > MAX_DEPTH) throw createSizeError(line);
    const target = isAlias(node) ? aliasTargets.get(node) : node;
    const serializedPath = serializeKeyPath(path);
    expandedCharacters +=
      serializedPath.length + (isScalar(target) ? String(target.source).length : 0);
    if (expandedCharacters > MAX_EXPANDED_CHARACTERS) {
      throw createInputError({
        file: name,
        line,
        message: `With its aliases expanded, the analysis has over ${MAX_EXPANDED_CHARACTERS} characters of key paths and values.`,
        remedy: "Shorten the long keys, and the long values that aliases repeat.",
      });
    }
    source.lines[serializedPath] = Math.max(1, line);
    if (isAlias(node) && !target) {
      const message = `No anchor is called "${node.source.slice(0, 80)}".`;
      throw createInputError({
        file: name,
        line,
        message,
        remedy: "Put quotes around text with a *.",
      });
    }
    if (isSeq(target))
      return target.items.map((item, index) => convertNode(item, [...path, index]));
    if (!isMap(target)) return isScalar(target) ? target.value : null;
    const entries = new Map(
      target.items.map(({ key, value }) => {
        const keyText = isScalar(key) ? String(key.value) : "";
        return [keyText, convertNode(value, [...path, keyText], key)];
      }),
    );
    const object = Object.fromEntries(entries);
    orderedEntries.set(object, entries);
    return object;
  }

  return { value: convertNode(document.contents, []), source };
}
