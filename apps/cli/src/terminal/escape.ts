/**
 * Replaces control characters in `text`, so that user data cannot inject terminal escape sequences.
 */
export function escapeControlCharacters(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");
}

/** Quotes a path for a command that the user will paste into a shell. */
export function quoteShellArgument(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
