/** A diagnostic: its message, its source location and a remedy. */
export interface Problem {
  message: string;
  remedy?: string;
  file?: string;
  /** The 1-based line number. */
  line?: number;
  /** The 1-based column number, or the column's name. */
  column?: number | string;
}

/** `input` means that the user can fix it, and results in exit status 2. */
export type ErrorCode =
  | "input"
  | "not-found"
  | "cancelled"
  | "unavailable"
  | "corrupt"
  | "internal";

export class MetafactorError extends Error {
  override readonly name = "MetafactorError";

  constructor(
    readonly code: ErrorCode,
    readonly problems: Problem[],
    options?: ErrorOptions,
  ) {
    super(problems.map(formatProblem).join("\n"), options);
  }
}

/** The server rejected the caller's token, regardless of the request's content. */
export class TokenRejectedError extends MetafactorError {
  constructor(problem: Problem) {
    super("input", [problem]);
  }
}

export function createInputError(...problems: Problem[]): MetafactorError {
  return new MetafactorError("input", problems);
}

/** Returns the problems of an input error. Any other `error` is rethrown. */
export function getInputProblems(error: unknown): Problem[] {
  if (error instanceof MetafactorError && error.code === "input") return error.problems;
  throw error;
}

export function formatProblem({ message, remedy, file, line, column }: Problem): string {
  const location = [file, line && `line ${line}`, column && `column ${column}`].filter(Boolean);
  return `${location.length > 0 ? `${location.join(", ")}: ` : ""}${message}${remedy ? ` ${remedy}` : ""}`;
}
