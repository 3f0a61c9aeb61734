import type { v1 } from "@metafactor/contracts";
import { type ErrorCode, MetafactorError, type Problem } from "@metafactor/errors";

/** An error as serializable data, which can be sent between threads or processes, or stored. */
export type SerializedError = v1.Failure.$Properties;

export function serializeError(error: unknown): SerializedError {
  if (!(error instanceof MetafactorError)) {
    const { message, stack } = error instanceof Error ? error : new Error(String(error));
    return { code: "internal", problems: [{ message }], stack };
  }
  return {
    code: error.code,
    problems: error.problems.map(({ column, ...rest }) =>
      typeof column === "string"
        ? { ...rest, columnName: column }
        : { ...rest, columnNumber: column },
    ),
    stack: error.code === "internal" ? error.stack : undefined,
  };
}

export function deserializeError({ code, problems = [], stack }: SerializedError): MetafactorError {
  const error = new MetafactorError(
    code as ErrorCode,
    problems.map(({ message = "", remedy, file, line, columnName, columnNumber }): Problem => {
      const details = Object.entries({ remedy, file, line, column: columnName ?? columnNumber });
      return { message, ...Object.fromEntries(details.filter(([, detail]) => detail != null)) };
    }),
  );
  if (stack) error.stack = stack;
  return error;
}
