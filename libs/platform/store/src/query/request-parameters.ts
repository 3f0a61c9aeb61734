// Validation of request parameters.
import { createInputError, MetafactorError } from "@metafactor/errors";
import { type SqlFragment, sql } from "../sql";

/** Allows RUN/NAME where both names have the maximum length. */
const MAX_TEXT_LENGTH = 2100;
const KINDS = ["signature", "factor", "meta-signature"];

export const quoteText = (text: string) => JSON.stringify(text.slice(0, 80));

export function requireText(text: string | undefined, description: string): string {
  if (!text?.trim()) throw createInputError({ message: `Name ${description}.` });
  if (text.length <= MAX_TEXT_LENGTH) return text;
  throw createInputError({
    message: `The name of ${description} has at most ${MAX_TEXT_LENGTH} characters.`,
  });
}

export function parseChoice(text: string | undefined, choices: string[], description: string) {
  if (!text || choices.includes(text)) return text || undefined;
  throw createInputError({
    message: `There is no ${description} ${quoteText(text)}.`,
    remedy: `Choose from: ${choices.join(", ")}.`,
  });
}

export const parseSignatureKind = (kind?: string) => parseChoice(kind, KINDS, "kind");

/** An SQL condition that filters the table `signature` by `kind`. */
export function buildKindCondition(kind?: string): SqlFragment {
  return parseSignatureKind(kind) ? sql`signature.kind = ${kind}::signature_kind` : sql`true`;
}

export function createNotFoundError(
  description: string,
  reference: string,
  subcommand: string,
): MetafactorError {
  const message = `There is no ${description} ${quoteText(reference)}.`;
  const remedy = `\`metafactor query ${subcommand}\` lists those that are stored.`;
  return new MetafactorError("not-found", [{ message, remedy }]);
}

/** Returns `text` in lower case if it is a valid id prefix, and otherwise undefined. */
export function parseIdPrefix(text: string): string | undefined {
  return /^[0-9a-f][0-9a-f-]{3,63}$/i.test(text.trim()) ? text.trim().toLowerCase() : undefined;
}

export function createConcurrentDeletionError(): MetafactorError {
  return new MetafactorError("not-found", [{ message: "The run has just been deleted." }]);
}
