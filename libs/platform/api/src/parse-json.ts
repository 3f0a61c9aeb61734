import { createInputError } from "@metafactor/errors";

const MAX_DEPTH = 64;
/** Bounds schema validation, which runs on the main thread and reports several issues per value. */
const MAX_FIELD_VALUES = 200_000;

/** Parses the JSON text in a request's `field`. */
export function parseJson(text: string, field: string): unknown {
  checkJsonSize(text, `The field ${field}`, MAX_FIELD_VALUES);
  try {
    return JSON.parse(text);
  } catch {
    throw createInputError({ message: `The field ${field} is not valid JSON.` });
  }
}

/** Throws an input error about `subject`, without parsing, if `text` is too deep or has too many values. */
export function checkJsonSize(text: string, subject: string, maxValues: number): void {
  let depth = 0;
  let valueCount = 0;
  let inString = false;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '"') inString = !inString;
    else if (inString) index += Number(character === "\\");
    else if (character === "]" || character === "}") depth--;
    else if (character === "," || character === "[" || character === "{") {
      if (character !== ",") depth++;
      if (++valueCount > maxValues || depth > MAX_DEPTH) {
        const limit = depth > MAX_DEPTH ? `${MAX_DEPTH} levels of nesting` : `${maxValues} values`;
        throw createInputError({ message: `${subject} exceeds the limit of ${limit}.` });
      }
    }
  }
}
