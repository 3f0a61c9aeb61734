const PAGE_SIZE = 1000;

/** Fetches pages until `limit` items are collected. `hasMore` is true if further items exist. */
export async function collectPages<Response extends { nextPageToken: string }, Item>(
  limit: number,
  fetchPage: (page: { pageSize: number; pageToken: string }) => Promise<Response>,
  getItems: (response: Response) => Item[],
): Promise<{ response: Response; items: Item[]; hasMore: boolean }> {
  const items: Item[] = [];
  for (let pageToken = ""; ;) {
    const response = await fetchPage({
      pageSize: Math.min(PAGE_SIZE, limit - items.length),
      pageToken,
    });
    items.push(...getItems(response));
    pageToken = response.nextPageToken;
    if (!pageToken || items.length >= limit) return { response, items, hasMore: pageToken !== "" };
  }
}
