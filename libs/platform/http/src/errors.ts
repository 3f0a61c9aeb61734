import { type ErrorCode, MetafactorError, type Problem } from "@metafactor/errors";
import type { ContentfulStatusCode } from "hono/utils/http-status";

const statuses = {
  input: 400,
  unauthenticated: 401,
  forbidden: 403,
  "not-found": 404,
  "wrong-method": 405,
  cancelled: 409,
  "too-large": 413,
  "wrong-type": 415,
  corrupt: 500,
  internal: 500,
  unavailable: 503,
} satisfies Record<ErrorCode, 400 | 404 | 409 | 500 | 503> & Record<string, ContentfulStatusCode>;

export const errorCodes = Object.keys(statuses);

/** An error that the HTTP layer raises itself, outside any gRPC method. */
export class HttpError extends Error {
  readonly problems: Problem[];

  constructor(
    readonly code: keyof typeof statuses,
    message: string,
    remedy?: string,
  ) {
    super(remedy ? `${message} ${remedy}` : message);
    this.problems = [{ message, remedy }];
  }
}

export function toErrorResponse(error: unknown) {
  const isKnownError = error instanceof MetafactorError || error instanceof HttpError;
  const message = error instanceof Error ? error.message : String(error);
  const { code, problems } = isKnownError
    ? error
    : { code: "internal" as const, problems: [{ message }] };
  return { status: statuses[code], body: { error: { code, message, problems } } };
}
