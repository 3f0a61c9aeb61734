/** Informational lines and warnings for the user. */
export interface DiagnosticMessages {
  description: string[];
  warnings: string[];
}

/** Collects the non-fatal diagnostics of a study. */
export class DiagnosticCollector implements DiagnosticMessages {
  readonly description: string[] = [];
  readonly warnings: string[] = [];

  addInfo(line: string): void {
    this.description.push(line);
  }

  addWarning(sentence: string): void {
    this.warnings.push(sentence);
  }
}

export function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
