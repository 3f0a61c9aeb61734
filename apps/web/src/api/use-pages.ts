import type { QueryName, QueryRequest } from "@metafactor/api";
import { useState } from "preact/hooks";
import { sendQuery } from "./client";
import type { JsonQueryResponse } from "./types";
import { type LoadState, useLoad } from "./use-load";

type PagedName = {
  [Name in QueryName]: JsonQueryResponse<Name> extends { nextPageToken: string } ? Name : never;
}[QueryName];

export interface PagedRows<Row, First = unknown> {
  rows: Row[];
  first: First;
  /** Set if the server has more rows. `all` fetches every row, and `show` doubles the number displayed. */
  more?: { all: () => Promise<Row[]>; show: () => void };
}

const MAX_PAGE_SIZE = 1000;

/** Loads the first `size` rows of the paginated query `name`. If `live` is true, it is polled. */
export function usePages<Name extends PagedName, Row>(
  name: Name,
  request: QueryRequest<Name>,
  getRows: (response: JsonQueryResponse<Name>) => Row[],
  { size = 50, live = false } = {},
): LoadState<PagedRows<Row, JsonQueryResponse<Name>>> {
  const key = JSON.stringify([name, request, size]);
  const [requested, setRequested] = useState({ key, count: size });
  const count = requested.key === key ? requested.count : size;

  async function read(maxRowCount: number) {
    let [rows, pageToken]: [Row[], string] = [[], ""];
    let first: JsonQueryResponse<Name> | undefined;
    do {
      const pageSize = Math.min(MAX_PAGE_SIZE, maxRowCount - rows.length);
      const response = await sendQuery(name, { ...request, pageSize, pageToken });
      first ??= response;
      rows = rows.concat(getRows(response));
      pageToken = (response as { nextPageToken: string }).nextPageToken;
    } while (pageToken && rows.length < maxRowCount);
    return { rows, first, isComplete: !pageToken };
  }

  const { value, ...load } = useLoad(
    key,
    () => read(count),
    () => live,
  );
  const more = {
    all: async () => (await read(Infinity)).rows,
    show() {
      setRequested({ key, count: 2 * count });
      load.reload();
    },
  };
  return { ...load, value: value && { ...value, more: value.isComplete ? undefined : more } };
}
