// Escapes spreadsheet formulas with a leading apostrophe, which the readers remove.

const FORMULA = /^'*\s*[=+@-]/;
/** Signed numbers and runs of dashes, such as Affymetrix's `---`, need no escape. */
const NON_FORMULA = /^'*(?:[+-](?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|-+|\+)$/i;

function needsEscape(text: string): boolean {
  return FORMULA.test(text) && !NON_FORMULA.test(text);
}

export function escapeFormula(text: string): string {
  return needsEscape(text) ? `'${text}` : text;
}

export function unescapeFormula(text: string): string {
  return text.startsWith("'") && needsEscape(text) ? text.slice(1) : text;
}
