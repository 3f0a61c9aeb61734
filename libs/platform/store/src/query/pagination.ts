import { createInputError } from "@metafactor/errors";
import { isRunId } from "../store";

export interface PageRequest {
  pageSize?: number;
  pageToken?: string;
}

type Key = (string | number)[];

const isId = (value: unknown) => Number.isInteger(value) && Math.abs(value as number) < 2 ** 31;
const validators = {
  int: isId,
  float: (value: unknown) => Number.isFinite(value),
  text: (value: unknown) => typeof value === "string",
  uuid: (value: unknown) => typeof value === "string" && isRunId(value),
  /** Milliseconds since the Unix epoch. */
  time: (value: unknown) =>
    Number.isInteger(value) && (value as number) > 0 && (value as number) < 1e14,
};

/**
 * Keyset pagination: `pageToken` encodes the sort key of the previous page's last row. Every page
 * has the same cost, and a run that finishes between two requests causes no duplicate rows.
 */
export function createPaginator(
  { pageSize, pageToken }: PageRequest,
  ...types: (keyof typeof validators)[]
) {
  const size = resolvePageSize(pageSize, 50, 1000);
  return {
    after: pageToken ? readToken(pageToken, types) : undefined,
    /** The page size plus 1, to detect whether there is a next page. */
    limit: size + 1,
    toPage: <Row>(fetchedRows: Row[], getSortKey: (row: Row) => Key) => {
      const key = fetchedRows.length > size && JSON.stringify(getSortKey(fetchedRows[size - 1]));
      return {
        rows: fetchedRows.slice(0, size),
        nextPageToken: key ? Buffer.from(key).toString("base64url") : "",
      };
    },
  };
}

export function resolvePageSize(
  requestedSize: number | undefined,
  defaultSize: number,
  maxSize: number,
): number {
  if (requestedSize && !(Number.isInteger(requestedSize) && requestedSize > 0)) {
    throw createInputError({
      message: `A count cannot be ${requestedSize}.`,
      remedy: "Give a positive integer.",
    });
  }
  return Math.min(requestedSize || defaultSize, maxSize);
}

function readToken(token: string, types: (keyof typeof validators)[]): Key {
  let key: unknown;
  try {
    key = JSON.parse(Buffer.from(token, "base64url").toString());
  } catch {
    key = undefined;
  }
  if (Array.isArray(key) && key.length === types.length) {
    if (types.every((type, index) => validators[type]((key as unknown[])[index])))
      return key as Key;
  }
  throw createInputError({
    message: "The page token is not valid for this query.",
    remedy: "Pass `next_page_token` unchanged, or omit the token for the first page.",
  });
}
